import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { cached } from "./cache";
import type { Selection } from "./selection";

export function lossesQuery({ from, to }: Selection) {
  return queryOptions({
    ...cached(undefined, "losses", from, to),
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/ledger/losses", { params: { query: { from, to } }, signal })),
  });
}
