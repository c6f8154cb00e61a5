/** Writing queries. Whatever a value holds, it stays one literal value. */
import type { Scalar } from "../record";

const BARE = /^(?!(?:and|or|not|to)$)\w[\w.]*$/i;
const QUOTED_OR_ESCAPED = /"(?:\\.|[^"\\])*"|[“”][^“”]*[“”]|\\./gs;

export function literal(value: Scalar): string {
  const text = String(value);
  return BARE.test(text) ? text : `"${text.replace(/["\\]/g, "\\$&")}"`;
}

export function term(field: string, value: Scalar): string {
  return `${field}:${literal(value)}`;
}

/** Whether an OR outside all quotes and brackets would capture a term put after the query. */
function hasLooseOr(query: string): boolean {
  let outer = query.replace(QUOTED_OR_ESCAPED, '""');
  for (let before = ""; before !== outer;) {
    before = outer;
    outer = outer.replace(/\([^()]*\)/g, " ");
  }
  return /(?:^|[\s"\]])(?:or|\|\|)(?:$|[\s"])/i.test(outer);
}

/** A query's condition, and the `| groupby` after it if there is one. */
export function splitPipe(query = ""): { condition: string; pipe: string } {
  const masked = query.replace(QUOTED_OR_ESCAPED, (found) => "_".repeat(found.length));
  const at = /(?<!\|)\|\s*groupby\b/i.exec(masked)?.index ?? query.length;
  return { condition: query.slice(0, at).trim(), pipe: query.slice(at).trim() };
}

/** The query for events that match both. */
export function narrow(query: string | undefined, added: string): string {
  const { condition, pipe } = splitPipe(query);
  const present = hasLooseOr(condition) ? `(${condition})` : condition;
  return [condition !== added && present, added, pipe].filter(Boolean).join(" ");
}

export function groupBy(query: string | undefined, field: string): string {
  return `${splitPipe(query).condition} | groupby ${field}`.trim();
}
