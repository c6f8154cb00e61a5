import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";

export type RuleChange = Schemas["RuleChange"];

export function changesQuery(number: number, kind: Schemas["ChangeKind"]) {
  return infiniteQueryOptions({
    queryKey: ["ruleset changes", number, kind],
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(
        client.GET("/api/v1/rulesets/{number}/changes", {
          params: { path: { number }, query: { kind, cursor } },
          signal,
        }),
      ),
    ...cursorPaging,
    select: joinPages<RuleChange>,
    staleTime: Infinity,
  });
}
