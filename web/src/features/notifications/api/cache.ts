import { queryClient } from "@/api/queryClient";

export const CHANNELS_KEY = ["notifications", "channels"];
export const DELIVERIES_KEY = ["notifications", "deliveries"];
/** In milliseconds. Messages are sent and retried while the page is open. */
export const REFRESH = 3000;

/** Passes an answer on, once the lists show what it changed. */
export async function refreshed<Answer>(request: Promise<Answer>): Promise<Answer> {
  const answer = await request;
  await queryClient.invalidateQueries({ queryKey: ["notifications"] });
  return answer;
}
