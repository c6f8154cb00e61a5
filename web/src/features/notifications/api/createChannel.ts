import { answer, client, type Schemas } from "@/api/client";
import { refreshed } from "./cache";

export function createChannel(body: Schemas["NewChannel"]) {
  return refreshed(answer(client.POST("/api/v1/notifications/channels", { body })));
}
