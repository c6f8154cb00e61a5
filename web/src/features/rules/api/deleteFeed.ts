import { answer, client } from "@/api/client";
import { refreshing } from "./cache";

export function deleteFeed(id: number) {
  return refreshing(answer(client.DELETE("/api/v1/feeds/{id}", { params: { path: { id } } })));
}
