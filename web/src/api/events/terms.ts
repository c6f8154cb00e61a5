/** Terms of a query. Whatever a value holds, it stays one literal value. */

type Scalar = string | number | boolean | null;

const BARE = /^(?!(?:and|or|not|to)$)\w[\w.]*$/i;

export function literal(value: Scalar): string {
  const text = String(value);
  return BARE.test(text) ? text : `"${text.replace(/["\\]/g, "\\$&")}"`;
}

export function term(field: string, value: Scalar): string {
  return `${field}:${literal(value)}`;
}

/** The rules that turn decoder and stream events into alerts, which belong under performance. */
export const ENGINE_EVENT_SIDS = "sid:[2200000 TO 2299999]";
