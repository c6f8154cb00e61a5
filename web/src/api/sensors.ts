/** The sensors and the appliance's health, which several features show. Both stay up to date. */
import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "./client";

export type Sensor = Schemas["Sensor"];

/** In milliseconds. */
export const HEALTH_REFRESH = 3000;

export const sensorsQuery = queryOptions({
  queryKey: ["sensors"],
  queryFn: async ({ signal }) => {
    const params = { query: { limit: 10_000 } };
    return (await answer(client.GET("/api/v1/sensors", { params, signal }))).items;
  },
  refetchInterval: HEALTH_REFRESH,
});

export function bottleneckQuery(sensor?: string) {
  return queryOptions({
    queryKey: ["bottleneck", sensor],
    queryFn: ({ signal }) =>
      answer(client.GET("/api/v1/health/bottleneck", { params: { query: { sensor } }, signal })),
    refetchInterval: HEALTH_REFRESH,
  });
}
