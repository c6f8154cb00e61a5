import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

/** Without an enrolled sensor there may still be live events: Suricata's, or a revoked sensor's. */
export const anyLiveEventQuery = queryOptions({
  queryKey: ["any live event"],
  queryFn: async ({ signal }) => {
    const params = { query: { limit: 0 } };
    return (await answer(client.GET("/api/v1/events", { params, signal }))).total > 0;
  },
  refetchInterval: ({ state }) => (state.data ? false : 10_000),
});
