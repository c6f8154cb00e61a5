import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cached } from "@/api/events/cache";
import { cursorPaging } from "@/api/paging";
import type { FlowKey } from "./getFlow";

export type Chunk = Schemas["Chunk"];

export const PART_BYTES = 64_000;

export function streamQuery({ investigation, id }: FlowKey) {
  return infiniteQueryOptions({
    ...cached(investigation, "stream", id),
    ...cursorPaging,
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(
        client.GET("/api/v1/flows/{flow_id}/stream", {
          params: { path: { flow_id: id }, query: { investigation, cursor, limit: PART_BYTES } },
          signal,
        }),
      ),
  });
}
