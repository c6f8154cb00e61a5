import { oneOf, text } from "@/url/searchParams";
import { CHANGE_KINDS } from "../Outcome";

export interface DeploysView {
  /** The ruleset that is shown. Without it, the newest. */
  number?: string;
  kind?: (typeof CHANGE_KINDS)[number];
}

export function parseDeploysView(search: Record<string, unknown>): DeploysView {
  return { number: text(search.number), kind: oneOf(search.kind, CHANGE_KINDS) };
}
