import { answer, client, type Schemas } from "@/api/client";
import { refreshing } from "./cache";

export function createFeed(body: Schemas["NewFeed"]) {
  return refreshing(answer(client.POST("/api/v1/feeds", { body })));
}
