import type { Schemas } from "@/api/client";

export type Rule = Schemas["Rule"];
export type RuleFilter = Partial<Schemas["RuleFilter"]>;
export type Deployment = Schemas["Deployment"];
export type Ruleset = Schemas["RulesetReport"];

export interface RuleId {
  gid: number;
  sid: number;
}

/** "2100498", or "3:2100498" for another generator than the usual. */
export const ruleKey = ({ gid, sid }: RuleId): string => (gid === 1 ? `${sid}` : `${gid}:${sid}`);

export function parseRuleKey(key: string | undefined): RuleId | undefined {
  const match = /^(?:(\d{1,10}):)?(\d{1,10})$/.exec(key ?? "");
  return match ? { gid: Number(match[1] ?? 1), sid: Number(match[2]) } : undefined;
}
