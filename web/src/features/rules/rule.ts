import type { Schemas } from "@/api/client";
import { ApiError } from "@/api/problem";

export type Rule = Schemas["Rule"];
export type RuleFault = Schemas["RuleFault"];
export type RuleChanges = Schemas["RuleChanges"];

export interface RuleId {
  gid: number;
  sid: number;
}

/** "1:2100498", as alert logs write it. */
export const ruleKey = ({ gid, sid }: RuleId): string => `${gid}:${sid}`;

export function parseRuleKey(key: string | undefined): RuleId | undefined {
  const match = /^(\d{1,10}):(\d{1,10})$/.exec(key ?? "");
  return match ? { gid: Number(match[1]), sid: Number(match[2]) } : undefined;
}

export const ORIGIN_NAMES: Record<Rule["origin"], string> = { starter: "Starter", local: "Local" };

/** The refused rules that a failed request lists. */
export function faultsOf(error: unknown): RuleFault[] {
  const problem = error instanceof ApiError ? error.problem : {};
  return (problem as Partial<Schemas["RulesProblem"]>).errors ?? [];
}
