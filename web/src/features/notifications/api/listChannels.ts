import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";
import { CHANNELS_KEY, REFRESH } from "./cache";

export type Channel = Schemas["Channel"];

export const channelsQuery = infiniteQueryOptions({
  queryKey: CHANNELS_KEY,
  queryFn: ({ pageParam: cursor, signal }) =>
    answer(client.GET("/api/v1/notifications/channels", { params: { query: { cursor } }, signal })),
  ...cursorPaging,
  select: joinPages<Channel>,
  refetchInterval: REFRESH,
});
