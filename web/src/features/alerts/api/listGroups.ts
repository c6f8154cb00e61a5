import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import type { Selection } from "@/api/events/selection";
import { cursorPaging } from "@/api/paging";
import { groupId, type AlertState, type InboxView } from "../view";
import { followed } from "./cache";

export function groupsQuery(selection: Selection, state: AlertState, sort: InboxView["sort"]) {
  return infiniteQueryOptions({
    ...followed(selection.investigation, "groups", selection, state, sort),
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(
        client.GET("/api/v1/alerts", {
          params: { query: { ...selection, state, sort, limit: 200, cursor } },
          signal,
        }),
      ),
    ...cursorPaging,
    select: ({ pages }) => {
      // A new alert can push a group from one page onto the next.
      const byId = new Map(pages.flatMap(({ items }) => items.map((g) => [groupId(g), g])));
      const { total = 0, alerts = 0, escalated = 0, mark = null } = pages[0] ?? {};
      return { items: [...byId.values()], total, alerts, escalated, mark };
    },
  });
}
