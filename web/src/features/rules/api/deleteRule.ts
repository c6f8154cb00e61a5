import { answer, client } from "@/api/client";
import type { RuleId } from "../rule";
import { refreshRules } from "./cache";

export async function deleteRule({ gid, sid }: RuleId): Promise<void> {
  await answer(client.DELETE("/api/v1/rules/{sid}", { params: { path: { sid }, query: { gid } } }));
  void refreshRules();
}
