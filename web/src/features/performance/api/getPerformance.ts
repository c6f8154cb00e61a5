import { queryOptions, skipToken } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { REFRESH } from "./refresh";

/** `limit` is how many of the newest moments to bring. Without a name, nothing is asked. */
export function performanceQuery(name: string | undefined, limit?: number) {
  return queryOptions({
    queryKey: ["performance", name, limit],
    queryFn: name
      ? ({ signal }) =>
          answer(
            client.GET("/api/v1/sensors/{name}/performance", {
              params: { path: { name }, query: { limit } },
              signal,
            }),
          )
      : skipToken,
    refetchInterval: REFRESH,
  });
}
