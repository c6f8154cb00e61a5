import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import type { Conditions } from "../suppression";

export function previewQuery(query: Conditions) {
  return queryOptions({
    queryKey: ["suppression preview", query],
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/suppressions/preview", { params: { query }, signal })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
