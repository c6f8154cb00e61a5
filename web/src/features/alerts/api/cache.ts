import { cached } from "@/api/events/cache";
import { queryClient } from "@/api/queryClient";

const LIVE_MILLISECONDS = 5000;

/** Others triage too, so even an investigation's inbox is read again and again. */
export function followed(investigation: string | undefined, ...question: unknown[]) {
  return {
    ...cached(investigation, "alerts", ...question),
    refetchInterval: LIVE_MILLISECONDS,
  };
}

export const refreshAlerts = (investigation: string | undefined) =>
  queryClient.invalidateQueries({ queryKey: cached(investigation, "alerts").queryKey });
