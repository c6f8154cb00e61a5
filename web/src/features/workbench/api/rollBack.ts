import { answer, client } from "@/api/client";
import { refreshRules } from "./cache";

/** Deploys that ruleset again, under a new number. */
export async function rollBack(number: number) {
  const params = { path: { number } };
  const deploy = await answer(client.POST("/api/v1/rulesets/{number}/rollback", { params }));
  refreshRules();
  return deploy;
}
