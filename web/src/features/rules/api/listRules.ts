import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";
import type { Rule } from "../rule";

export function rulesQuery(q: string | undefined, origin: Rule["origin"] | undefined) {
  return infiniteQueryOptions({
    queryKey: ["rules", "list", q, origin],
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(
        client.GET("/api/v1/rules", {
          params: { query: { q, origin, cursor, limit: 200 } },
          signal,
        }),
      ),
    ...cursorPaging,
    select: joinPages<Rule>,
    refetchOnWindowFocus: false,
    gcTime: 60_000,
  });
}
