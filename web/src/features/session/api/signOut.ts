import { answer, client } from "@/api/client";
import { hasStatus } from "@/api/problem";
import { rememberSession } from "./getSession";

export async function signOut(): Promise<void> {
  try {
    await answer(client.DELETE("/api/v1/session"));
  } catch (error) {
    if (!hasStatus(error, 401)) throw error;
  }
  rememberSession(null);
}
