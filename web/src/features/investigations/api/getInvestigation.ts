import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { hasStatus } from "@/api/problem";
import { isRunning } from "../investigation";
import { oneKey, POLL } from "./cache";

export function investigationQuery(id: string) {
  return queryOptions({
    queryKey: oneKey(id),
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/investigations/{id}", { params: { path: { id } }, signal })),
    refetchInterval: ({ state: { data, error } }) =>
      data && isRunning(data) && !hasStatus(error, 404) ? POLL : false,
  });
}
