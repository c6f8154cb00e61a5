import { answer, client } from "@/api/client";
import { refreshed } from "./cache";

export function testChannel(id: number) {
  return refreshed(
    answer(client.POST("/api/v1/notifications/channels/{id}/test", { params: { path: { id } } })),
  );
}
