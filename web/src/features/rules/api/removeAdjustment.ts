import { answer, client } from "@/api/client";
import { refreshing } from "./cache";

export function removeAdjustment(id: number) {
  return refreshing(
    answer(client.DELETE("/api/v1/tuning/adjustments/{id}", { params: { path: { id } } })),
  );
}
