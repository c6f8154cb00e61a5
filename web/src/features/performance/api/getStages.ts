import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { REFRESH } from "./refresh";

export const stagesQuery = queryOptions({
  queryKey: ["stages"],
  queryFn: ({ signal }) => answer(client.GET("/api/v1/health/stages", { signal })),
  refetchInterval: REFRESH,
});
