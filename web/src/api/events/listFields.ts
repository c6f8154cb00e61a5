import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

/** The fields that a query may name. */
export const fieldsQuery = queryOptions({
  queryKey: ["fields"],
  staleTime: Infinity,
  queryFn: async ({ signal }) => (await answer(client.GET("/api/v1/fields", { signal }))).items,
});
