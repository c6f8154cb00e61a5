import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

export const feedsQuery = queryOptions({
  queryKey: ["rules", "feeds"],
  queryFn: async ({ signal }) => (await answer(client.GET("/api/v1/feeds", { signal }))).items,
});
