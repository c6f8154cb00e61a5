import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { REFRESH } from "./refresh";

export const storageQuery = queryOptions({
  queryKey: ["storage"],
  queryFn: ({ signal }) => answer(client.GET("/api/v1/storage", { signal })),
  refetchInterval: REFRESH,
});
