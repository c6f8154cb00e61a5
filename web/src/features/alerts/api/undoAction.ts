import { answer, client } from "@/api/client";

export async function undoAction(id: number): Promise<void> {
  await answer(client.DELETE("/api/v1/alerts/actions/{id}", { params: { path: { id } } }));
}
