import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

const MOST = 1000;
const POLL = 2000;

/** Those that have packets, newest first. */
export const capturesQuery = queryOptions({
  queryKey: ["workbench", "investigations"],
  queryFn: ({ signal }) =>
    answer(client.GET("/api/v1/investigations", { params: { query: { limit: MOST } }, signal })),
  select: ({ items }) => items.filter(({ packets }) => packets),
  refetchInterval: ({ state }) =>
    state.data?.items.some((item) => item.state !== "done" && item.state !== "failed") && POLL,
});
