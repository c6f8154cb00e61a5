/** What the list of rules shows. All of it lives in the URL. */
import { oneOf, text } from "@/url/searchParams";
import type { Rule } from "./rule";

export interface RulesView {
  q?: string;
  origin?: Rule["origin"];
  /** The gid and sid of the rule whose detail is open. */
  rule?: string;
}

export function parseRulesView(search: Record<string, unknown>): RulesView {
  return {
    q: text(search.q),
    origin: oneOf(search.origin, ["starter", "local"] as const),
    rule: text(search.rule),
  };
}
