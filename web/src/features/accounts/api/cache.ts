import { queryClient } from "@/api/queryClient";

export const USERS_KEY = ["accounts", "users"];
export const TOKENS_KEY = ["accounts", "tokens"];

/** A change to a user shows in their tokens too, and in the session if it is one's own. */
export async function refreshAccounts(): Promise<void> {
  await queryClient.invalidateQueries({ queryKey: ["session"] });
  await queryClient.invalidateQueries({ queryKey: ["accounts"] });
}
