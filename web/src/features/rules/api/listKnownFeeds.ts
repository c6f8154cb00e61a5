import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

export const knownFeedsQuery = queryOptions({
  queryKey: ["rules", "known feeds"],
  queryFn: async ({ signal }) =>
    (await answer(client.GET("/api/v1/feeds/index", { signal }))).items,
});
