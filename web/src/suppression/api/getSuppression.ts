import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { SUPPRESSIONS } from "./cache";

/** It follows the hits, and more closely the sensors that have yet to confirm. */
export function suppressionQuery(id: number) {
  return queryOptions({
    queryKey: [SUPPRESSIONS, "one", id],
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/suppressions/{id}", { params: { path: { id } }, signal })),
    refetchInterval: ({ state }) => (state.data?.waiting_for.length ? 500 : 2000),
  });
}
