import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";

export type TestResult = Schemas["RuleTestResult"];

export function testRunQuery(body: Schemas["RuleChoice"]) {
  return queryOptions({
    queryKey: ["rules", "tests", "run", body],
    queryFn: ({ signal }) => answer(client.POST("/api/v1/rule-tests/run", { body, signal })),
    staleTime: Infinity,
    gcTime: 0,
  });
}
