import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

const OFFERED = 12;

export function foundRulesQuery(q: string) {
  return queryOptions({
    queryKey: ["rules", "found", q],
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/rules", { params: { query: { q, limit: OFFERED } }, signal })),
  });
}
