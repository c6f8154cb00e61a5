import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import type { Selection } from "@/api/events/selection";
import { keyOf, type AlertState } from "../view";
import { followed } from "./cache";

export function groupQuery(selection: Selection, state: AlertState, id: string) {
  return queryOptions({
    ...followed(selection.investigation, "group", selection, state, id),
    queryFn: ({ signal }) =>
      answer(
        client.GET("/api/v1/alerts/group", {
          params: { query: { ...selection, ...keyOf(id), state } },
          signal,
        }),
      ),
  });
}
