import { answer, client } from "@/api/client";
import { refreshSuppressions } from "@/suppression/api/cache";

export async function restoreSuppression(id: number) {
  await answer(client.POST("/api/v1/suppressions/{id}/restore", { params: { path: { id } } }));
  await refreshSuppressions();
}
