import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";
import type { EveRecord } from "@/eve/record";
import type { Selection } from "./selection";
import { cached } from "./cache";

export function eventsQuery(selection: Selection, order: "asc" | "desc", limit = 200) {
  return infiniteQueryOptions({
    ...cached(selection.investigation, "list", selection, order, limit),
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(
        client.GET("/api/v1/events", {
          params: { query: { ...selection, order, limit, cursor } },
          signal,
        }),
      ),
    ...cursorPaging,
    select: joinPages<EveRecord>,
  });
}
