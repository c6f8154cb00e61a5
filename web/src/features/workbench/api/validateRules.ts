import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";

export type Validation = Schemas["RuleValidation"];

export function validationQuery(text: string) {
  return queryOptions({
    queryKey: ["rule validation", text],
    queryFn: ({ signal }) =>
      answer(client.POST("/api/v1/rules/validate", { body: { text }, signal })),
    staleTime: Infinity,
    gcTime: 0,
  });
}
