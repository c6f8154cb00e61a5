import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";

export type Backtest = Schemas["Backtest"];

const POLL = 400;

export const isRunning = ({ state }: Backtest) => state === "queued" || state === "running";

export function backtestQuery(id: string) {
  return queryOptions({
    queryKey: ["backtest", id],
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/backtests/{id}", { params: { path: { id } }, signal })),
    refetchInterval: ({ state }) => !!state.data && !state.error && isRunning(state.data) && POLL,
  });
}
