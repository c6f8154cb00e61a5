import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";

export type Language = Schemas["RuleLanguage"];

export const languageQuery = queryOptions({
  queryKey: ["rules", "language"],
  queryFn: ({ signal }) => answer(client.GET("/api/v1/rule-language", { signal })),
});
