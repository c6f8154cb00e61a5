import { answer, client } from "@/api/client";
import { queryClient } from "@/api/queryClient";
import { backtestQuery } from "./getBacktest";

export async function cancelBacktest(id: string) {
  await answer(client.POST("/api/v1/backtests/{id}/cancel", { params: { path: { id } } }));
  await queryClient.invalidateQueries(backtestQuery(id));
}
