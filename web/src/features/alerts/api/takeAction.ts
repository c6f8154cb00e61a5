import { answer, client, type Schemas } from "@/api/client";

export type TriageAction = Schemas["TriageAction"];

export function takeAction(body: Schemas["NewAction"]): Promise<TriageAction> {
  return answer(client.POST("/api/v1/alerts/actions", { body }));
}
