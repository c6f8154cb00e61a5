import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";
import { isRunning, type Investigation } from "../investigation";
import { LIST_KEY, POLL } from "./cache";

/** Milliseconds between looks for what other users and scripts have uploaded. */
const IDLE_POLL = 15_000;

export const investigationsQuery = infiniteQueryOptions({
  queryKey: LIST_KEY,
  queryFn: ({ pageParam: cursor, signal }) =>
    answer(client.GET("/api/v1/investigations", { params: { query: { cursor } }, signal })),
  ...cursorPaging,
  select: joinPages<Investigation>,
  refetchInterval: ({ state }) =>
    state.data?.pages.some((page) => page.items.some(isRunning)) ? POLL : IDLE_POLL,
});
