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

/** The query for events that match both. */
export function narrow(query: string | undefined, condition: string): string {
  const present = query?.trim();
  if (!present || present === condition) return condition;
  if (hasLooseOr(present)) return `(${present}) ${condition}`;
  return `${present} ${condition}`;
}
