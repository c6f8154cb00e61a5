import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { hasStatus } from "@/api/problem";
import type { RuleName } from "../ruleNames";

export type StoredRule = Schemas["RuleDetail"];

/** Null if there is none. */
export function storedRuleQuery(rule: RuleName | undefined) {
  return queryOptions({
    queryKey: ["rules", "stored", rule?.gid, rule?.sid],
    queryFn: async ({ signal }) => {
      if (!rule) return null;
      const params = { path: { sid: rule.sid }, query: { gid: rule.gid } };
      try {
        return await answer(client.GET("/api/v1/rules/{sid}", { params, signal }));
      } catch (error) {
        if (hasStatus(error, 404, 422)) return null;
        throw error;
      }
    },
  });
}
