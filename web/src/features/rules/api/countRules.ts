import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import type { RuleFilter } from "../rule";

export function facetsQuery(query: RuleFilter) {
  return queryOptions({
    queryKey: ["rules", "facets", query],
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/rules/facets", { params: { query }, signal })),
    refetchOnWindowFocus: false,
  });
}
