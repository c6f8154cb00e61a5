import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

export const pipelineQuery = queryOptions({
  queryKey: ["pipeline"],
  queryFn: ({ signal }) => answer(client.GET("/api/v1/pipeline", { signal })),
});
