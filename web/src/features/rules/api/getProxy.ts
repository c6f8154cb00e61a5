import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

export const proxyQuery = queryOptions({
  queryKey: ["rules", "proxy"],
  queryFn: async ({ signal }) => (await answer(client.GET("/api/v1/feeds/proxy", { signal }))).url,
});
