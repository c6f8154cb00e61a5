/** Which events a page is about. Every page of events has this in its URL, and passes it on in links. */
import { text } from "./searchParams";
import { ALL_TIME, parseRange, rangeOr, type Range } from "./timeRange";

export interface Scope extends Range {
  /** Without one, live data. */
  investigation?: string;
}

export function parseScope(search: Record<string, unknown>): Scope {
  return { investigation: text(search.investigation), ...parseRange(search) };
}

/** The scope's range, or the usual one: a day of live data, or the whole of an investigation. */
export function rangeOf(scope: Scope): Range {
  return rangeOr(scope, scope.investigation ? ALL_TIME : "now-24h");
}
