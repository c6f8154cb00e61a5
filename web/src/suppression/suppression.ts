/** A suppression as the API has it, and as a form does. */
import type { Schemas } from "@/api/client";

export type Suppression = Schemas["Suppression"];
export type Conditions = Pick<Suppression, "gid" | "sid" | ListName>;

export const LISTS = [
  { name: "source", label: "Source", word: "from" },
  { name: "destination", label: "Destination", word: "to" },
  { name: "hostname", label: "Host name", word: "for" },
] as const;

type ListName = (typeof LISTS)[number]["name"];

/** What is typed. A blank field means any. The server takes each list apart. */
export type Draft = Record<ListName | "rule", string>;

export const BLANK: Draft = { rule: "", source: "", destination: "", hostname: "" };

export const TERMS = [
  { value: "1", label: "1 day" },
  { value: "7", label: "7 days" },
  { value: "30", label: "30 days" },
  { value: "90", label: "90 days" },
  { value: "", label: "For good" },
];

export const daysOf = (term: string) => (term ? Number(term) : null);

export const ruleName = (gid: number, sid: number) => (gid === 1 ? `${sid}` : `${gid}:${sid}`);

/** Undefined if its rule is neither blank, a sid, nor `gid:sid`. */
export function conditionsOf(draft: Draft): Conditions | undefined {
  const rule = /^(?:(?:sid\s*:\s*|(\d+):)?(\d+);?)?$/i.exec(draft.rule.trim());
  if (!rule) return undefined;
  const list = (text: string) => (text.trim() ? [text.trim()] : []);
  return {
    gid: Number(rule[1] ?? 1),
    sid: rule[2] ? Number(rule[2]) : null,
    source: list(draft.source),
    destination: list(draft.destination),
    hostname: list(draft.hostname),
  };
}

/** As in "from 10.0.0.1, for example.com". */
export function scopeOf(conditions: Conditions): string {
  const set = LISTS.filter(({ name }) => conditions[name].length > 0);
  const parts = set.map(({ name, word }) => `${word} ${conditions[name].join(" or ")}`);
  return parts.join(", ") || "for every host";
}

export function titleOf({ gid, sid, signature }: Suppression): string {
  return sid === null ? "Every rule" : (signature ?? `Rule ${ruleName(gid, sid)}`);
}
