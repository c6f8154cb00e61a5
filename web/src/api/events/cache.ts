/** How answers about events are cached. An investigation's events change only when it is analysed. */
import { queryClient } from "@/api/queryClient";

export function cached(investigation: string | undefined, ...question: unknown[]) {
  return {
    queryKey: ["events", investigation, ...question],
    refetchOnWindowFocus: false,
    gcTime: 60_000,
  };
}

export function refreshEvents(investigation: string | undefined): void {
  void queryClient.invalidateQueries({ queryKey: ["events", investigation] });
}
