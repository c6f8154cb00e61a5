import { answer, client, type Schemas } from "@/api/client";
import { refreshing } from "./cache";

export function changeFeed(id: number, body: Schemas["FeedChange"]) {
  return refreshing(answer(client.PATCH("/api/v1/feeds/{id}", { params: { path: { id } }, body })));
}
