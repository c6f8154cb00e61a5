import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import type { Investigation } from "../investigation";

const MOST_RULES = 500;

export function ruleHitsQuery({ id, analysed_at: analysed }: Investigation, changed: boolean) {
  const params = { path: { id }, query: { changed, limit: MOST_RULES } };
  return queryOptions({
    queryKey: ["investigations", "rules", id, analysed, changed],
    staleTime: Infinity,
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/investigations/{id}/rules", { params, signal })),
  });
}
