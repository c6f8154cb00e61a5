import { queryOptions } from "@tanstack/react-query";
import { refusal, unreachable } from "@/api/problem";
import type { OpenApi } from "../openapi";

export const DOCUMENT_URL = "/api/v1/openapi.json";

/** The document doesn't describe itself, so the typed client can't fetch it. */
export const documentQuery = queryOptions({
  queryKey: ["openapi"],
  staleTime: Infinity,
  queryFn: async ({ signal }) => {
    const response = await fetch(DOCUMENT_URL, { signal }).catch(() =>
      Promise.reject(unreachable()),
    );
    if (!response.ok) throw refusal(response.status, null);
    return (await response.json()) as OpenApi;
  },
});
