import { answer, client, type Schemas } from "@/api/client";
import { refreshed } from "./cache";

export function changeChannel(id: number, body: Schemas["ChannelChange"]) {
  return refreshed(
    answer(client.PATCH("/api/v1/notifications/channels/{id}", { params: { path: { id } }, body })),
  );
}
