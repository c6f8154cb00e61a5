import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

/** All that are kept, newest first. */
export const rulesetsQuery = queryOptions({
  queryKey: ["rules", "rulesets"],
  queryFn: async ({ signal }) => {
    const params = { query: { limit: 1000 } };
    return (await answer(client.GET("/api/v1/rulesets", { params, signal }))).items;
  },
  refetchInterval: 10_000,
});
