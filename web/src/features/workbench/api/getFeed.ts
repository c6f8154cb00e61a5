import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";

export function feedQuery(id: number) {
  return queryOptions({
    queryKey: ["workbench", "feed", id],
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/feeds/{id}", { params: { path: { id } }, signal })),
  });
}
