import { answer, client, type Schemas } from "@/api/client";
import { queryClient } from "@/api/queryClient";
import { backtestQuery } from "./getBacktest";

export async function startBacktest(body: Schemas["NewBacktest"]) {
  const backtest = await answer(client.POST("/api/v1/backtests", { body }));
  queryClient.setQueryData(backtestQuery(backtest.id).queryKey, backtest);
  return backtest;
}
