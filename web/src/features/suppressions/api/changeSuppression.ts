import { answer, client, type Schemas } from "@/api/client";
import { refreshSuppressions } from "@/suppression/api/cache";

export async function changeSuppression(id: number, body: Schemas["SuppressionChange"]) {
  await answer(client.PATCH("/api/v1/suppressions/{id}", { params: { path: { id } }, body }));
  await refreshSuppressions();
}
