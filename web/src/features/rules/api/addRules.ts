import { answer, client } from "@/api/client";
import { refreshRules } from "./cache";

/** Stores all of the rules, or none if the engine refuses one. */
export async function addRules(text: string) {
  const body = { text, skip_invalid: false };
  const changes = await answer(client.POST("/api/v1/rules", { body }));
  await refreshRules();
  return changes;
}
