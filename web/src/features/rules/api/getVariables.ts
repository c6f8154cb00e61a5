import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

export const variablesQuery = queryOptions({
  queryKey: ["rules", "variables"],
  queryFn: ({ signal }) => answer(client.GET("/api/v1/variables", { signal })),
});
