import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import type { Selection } from "./selection";
import { cached } from "./cache";

export type Histogram = Schemas["Histogram"];

const BUCKETS = 90;

export function histogramQuery(selection: Selection, by: string | undefined) {
  return queryOptions({
    ...cached(selection.investigation, "histogram", selection, by),
    queryFn: ({ signal }) =>
      answer(
        client.GET("/api/v1/events/histogram", {
          params: { query: { ...selection, by, buckets: BUCKETS } },
          signal,
        }),
      ),
  });
}
