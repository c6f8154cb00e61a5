import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { cached } from "@/api/events/cache";
import type { FlowKey } from "./getFlow";

export function relatedQuery({ investigation, id }: FlowKey) {
  return queryOptions({
    ...cached(investigation, "related", id),
    queryFn: ({ signal }) =>
      answer(
        client.GET("/api/v1/flows/{flow_id}/related", {
          params: { path: { flow_id: id }, query: { investigation } },
          signal,
        }),
      ),
  });
}
