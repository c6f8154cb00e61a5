import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";
import { DELIVERIES_KEY, REFRESH } from "./cache";

export type Delivery = Schemas["Delivery"];

export const deliveriesQuery = infiniteQueryOptions({
  queryKey: DELIVERIES_KEY,
  queryFn: ({ pageParam: cursor, signal }) =>
    answer(
      client.GET("/api/v1/notifications/deliveries", { params: { query: { cursor } }, signal }),
    ),
  ...cursorPaging,
  select: joinPages<Delivery>,
  refetchInterval: REFRESH,
});
