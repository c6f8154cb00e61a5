import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { REFRESH } from "./refresh";

export const backlogQuery = queryOptions({
  queryKey: ["backlog"],
  queryFn: ({ signal }) => answer(client.GET("/api/v1/health/backlog", { signal })),
  refetchInterval: REFRESH,
});
