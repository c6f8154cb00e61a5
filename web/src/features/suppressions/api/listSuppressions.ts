import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";
import { SUPPRESSIONS } from "@/suppression/api/cache";
import type { Suppression } from "@/suppression/suppression";

export function suppressionsQuery(state: Suppression["state"]) {
  return infiniteQueryOptions({
    queryKey: [SUPPRESSIONS, "list", state],
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(client.GET("/api/v1/suppressions", { params: { query: { state, cursor } }, signal })),
    ...cursorPaging,
    select: joinPages<Suppression>,
    refetchInterval: 2000,
  });
}
