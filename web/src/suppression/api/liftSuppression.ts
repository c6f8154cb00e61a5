import { answer, client } from "@/api/client";
import { refreshSuppressions } from "./cache";

export async function liftSuppression(id: number) {
  await answer(client.DELETE("/api/v1/suppressions/{id}", { params: { path: { id } } }));
  await refreshSuppressions();
}
