import { answer, client } from "@/api/client";
import { refreshing } from "./cache";

export function updateFeed(id: number) {
  return refreshing(answer(client.POST("/api/v1/feeds/{id}/update", { params: { path: { id } } })));
}
