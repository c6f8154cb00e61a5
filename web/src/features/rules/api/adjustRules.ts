import { answer, client, type Schemas } from "@/api/client";
import { refreshing } from "./cache";

export function adjustRules(body: Schemas["NewAdjustment"]) {
  return refreshing(answer(client.POST("/api/v1/tuning/adjustments", { body })));
}
