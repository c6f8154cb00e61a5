import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import type { RuleId } from "../rule";

export function ruleQuery({ gid, sid }: RuleId) {
  return queryOptions({
    queryKey: ["rules", "one", gid, sid],
    queryFn: ({ signal }) =>
      answer(
        client.GET("/api/v1/rules/{sid}", { params: { path: { sid }, query: { gid } }, signal }),
      ),
  });
}
