import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";
import type { Rule, RuleFilter } from "../rule";

export function rulesQuery(filter: RuleFilter, sort: Schemas["RuleOrder"] | undefined) {
  return infiniteQueryOptions({
    queryKey: ["rules", "list", filter, sort],
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(
        client.GET("/api/v1/rules", {
          params: { query: { ...filter, sort, cursor, limit: 200 } },
          signal,
        }),
      ),
    ...cursorPaging,
    select: joinPages<Rule>,
    refetchOnWindowFocus: false,
    gcTime: 60_000,
  });
}
