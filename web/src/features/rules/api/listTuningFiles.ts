import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

export const tuningFilesQuery = queryOptions({
  queryKey: ["rules", "tuning files"],
  queryFn: async ({ signal }) =>
    (await answer(client.GET("/api/v1/tuning/files", { signal }))).items,
});
