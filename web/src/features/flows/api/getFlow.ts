import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cached } from "@/api/events/cache";

export type Flow = Schemas["Flow"];

export interface FlowKey {
  investigation: string | undefined;
  id: number;
}

export function flowQuery({ investigation, id }: FlowKey) {
  return queryOptions({
    ...cached(investigation, "flow", id),
    queryFn: ({ signal }) =>
      answer(
        client.GET("/api/v1/flows/{flow_id}", {
          params: { path: { flow_id: id }, query: { investigation } },
          signal,
        }),
      ),
  });
}
