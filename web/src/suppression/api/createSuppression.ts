import { answer, client, type Schemas } from "@/api/client";
import { refreshSuppressions } from "./cache";

export async function createSuppression(body: Schemas["NewSuppression"]) {
  const made = await answer(client.POST("/api/v1/suppressions", { body }));
  void refreshSuppressions();
  return made;
}
