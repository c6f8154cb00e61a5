import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import type { Selection } from "./selection";
import { cached } from "./cache";

export function topValuesQuery(selection: Selection, field: string, limit: number) {
  return queryOptions({
    ...cached(selection.investigation, "top", selection, field, limit),
    queryFn: ({ signal }) =>
      answer(
        client.GET("/api/v1/events/top", {
          params: { query: { ...selection, field, limit } },
          signal,
        }),
      ),
  });
}
