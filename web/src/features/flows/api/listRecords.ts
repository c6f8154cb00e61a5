import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { cached } from "@/api/events/cache";
import { cursorPaging, joinPages } from "@/api/paging";
import type { FlowKey } from "./getFlow";

/** A flow's records of one type, or all of them, oldest first. */
export function recordsQuery({ investigation, id }: FlowKey, type = "*") {
  const q = `flow_id:${id} event_type:${type}`;
  return infiniteQueryOptions({
    ...cached(investigation, "flow records", q),
    ...cursorPaging,
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(
        client.GET("/api/v1/events", {
          params: { query: { investigation, q, order: "asc", cursor } },
          signal,
        }),
      ),
    select: joinPages,
  });
}
