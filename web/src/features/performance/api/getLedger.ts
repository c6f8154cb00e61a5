import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import type { Range } from "@/url/timeRange";
import { REFRESH } from "./refresh";

const STEPS = 180;

export function ledgerQuery(sensor: string | undefined, range: Range) {
  return queryOptions({
    queryKey: ["ledger", sensor, range],
    queryFn: async ({ signal }) => {
      const params = { query: { sensor, ...range, steps: STEPS } };
      return {
        ...(await answer(client.GET("/api/v1/ledger", { params, signal }))),
        read: Date.now(),
      };
    },
    refetchInterval: 2 * REFRESH,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
