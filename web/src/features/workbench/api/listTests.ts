import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import type { RuleName } from "../ruleNames";

export type RuleTest = Schemas["RuleTest"];

/** A rule's tests, or all. The oldest first. */
export function testsQuery(rule: RuleName | undefined) {
  const query = { gid: rule?.gid, sid: rule?.sid, limit: 10_000 };
  return queryOptions({
    queryKey: ["rules", "tests", "list", query],
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/rule-tests", { params: { query }, signal })),
    select: ({ items }) => items.toReversed(),
  });
}
