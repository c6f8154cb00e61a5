import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cached } from "@/api/events/cache";
import type { Selection } from "@/api/events/selection";
import { cursorPaging, joinPages } from "@/api/paging";

export type Beacon = Schemas["Beacon"];

export function beaconsQuery(selection: Selection) {
  return infiniteQueryOptions({
    ...cached(selection.investigation, "beacons", selection),
    ...cursorPaging,
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(
        client.GET("/api/v1/beacons", {
          params: { query: { ...selection, cursor, limit: 100 } },
          signal,
        }),
      ),
    select: (data) => ({ ...joinPages(data), leftOut: data.pages[0]?.flows_left_out ?? 0 }),
  });
}
