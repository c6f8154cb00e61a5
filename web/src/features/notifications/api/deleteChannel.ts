import { answer, client } from "@/api/client";
import { refreshed } from "./cache";

export function deleteChannel(id: number) {
  return refreshed(
    answer(client.DELETE("/api/v1/notifications/channels/{id}", { params: { path: { id } } })),
  );
}
