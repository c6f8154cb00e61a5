import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cached } from "@/api/events/cache";
import type { Selection } from "@/api/events/selection";
import { cursorPaging, joinPages } from "@/api/paging";

export type EventGroup = Schemas["EventGroup"];

export function groupsQuery(selection: Selection) {
  return infiniteQueryOptions({
    ...cached(selection.investigation, "groups", selection),
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(
        client.GET("/api/v1/events/groups", {
          params: { query: { ...selection, limit: 200, cursor } },
          signal,
        }),
      ),
    ...cursorPaging,
    select: (data) => ({ ...joinPages<EventGroup>(data), fields: data.pages[0]?.fields ?? [] }),
  });
}
