import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

export function validationQuery(text: string) {
  return queryOptions({
    queryKey: ["rule validation", text],
    queryFn: ({ signal }) =>
      answer(client.POST("/api/v1/rules/validate", { body: { text }, signal })),
    staleTime: Infinity,
    gcTime: 0,
  });
}
