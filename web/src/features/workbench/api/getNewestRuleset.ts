import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { HEALTH_REFRESH } from "@/api/sensors";

export const newestRulesetQuery = queryOptions({
  queryKey: ["rules", "newest"],
  queryFn: ({ signal }) =>
    answer(client.GET("/api/v1/rulesets", { params: { query: { limit: 1 } }, signal })),
  select: ({ items }) => items[0]?.number,
  refetchInterval: HEALTH_REFRESH,
});
