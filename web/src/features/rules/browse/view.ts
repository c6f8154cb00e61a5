/** What the list of rules shows. All of it lives in the URL. */
import { oneOf, text } from "@/url/searchParams";
import type { Rule, RuleFilter } from "../rule";

export const ACTIVITY = {
  hit: { label: "Has hits", filter: { min_hits: 1 } },
  noisy: { label: "1,000 hits or more", filter: { min_hits: 1000 } },
  quiet: { label: "No hits", filter: { max_hits: 0 } },
  dear: { label: "1 s of CPU or more", filter: { min_cpu_seconds: 1 } },
} as const;

export interface RulesView {
  q?: string;
  origin?: Rule["origin"];
  state?: Rule["state"];
  source?: string;
  category?: string;
  classtype?: string;
  action?: string;
  /** Pairs, with commas between them as in a rule. */
  metadata?: string;
  activity?: keyof typeof ACTIVITY;
  sort?: "hits" | "cost";
  /** The rule whose detail is open. */
  sid?: string;
}

export function parseRulesView(search: Record<string, unknown>): RulesView {
  return {
    q: text(search.q),
    origin: oneOf(search.origin, ["starter", "local", "feed"] as const),
    state: oneOf(search.state, ["enabled", "silent", "disabled", "rejected"] as const),
    source: text(search.source),
    category: text(search.category),
    classtype: text(search.classtype),
    action: text(search.action),
    metadata: text(search.metadata),
    activity: oneOf(search.activity, Object.keys(ACTIVITY) as (keyof typeof ACTIVITY)[]),
    sort: oneOf(search.sort, ["hits", "cost"] as const),
    sid: text(search.sid),
  };
}

export const UNFILTERED = parseRulesView({});

export function filterOf(view: RulesView): RuleFilter {
  const { q, origin, state, source, category, classtype, action, activity } = view;
  const metadata = view.metadata?.split(",");
  const counted = activity && ACTIVITY[activity].filter;
  return { q, origin, state, source, category, classtype, action, metadata, ...counted };
}

export const isFiltered = (view: RulesView): boolean =>
  Object.values<unknown>(filterOf(view)).some((value) => value !== undefined);
