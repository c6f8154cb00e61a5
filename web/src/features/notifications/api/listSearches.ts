import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

export const searchesQuery = queryOptions({
  queryKey: ["notifications", "searches"],
  queryFn: async ({ signal }) => {
    const params = { query: { limit: 10_000 } };
    return (await answer(client.GET("/api/v1/searches", { params, signal }))).items;
  },
});
