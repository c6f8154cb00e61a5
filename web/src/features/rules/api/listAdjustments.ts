import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";

export type Adjustment = Schemas["AdjustmentReport"];

export const adjustmentsQuery = infiniteQueryOptions({
  queryKey: ["rules", "adjustments"],
  queryFn: ({ pageParam: cursor, signal }) =>
    answer(client.GET("/api/v1/tuning/adjustments", { params: { query: { cursor } }, signal })),
  ...cursorPaging,
  select: joinPages<Adjustment>,
});
