import { answer, client, type Schemas } from "@/api/client";
import { refreshAccounts } from "./cache";

export async function changeUser(id: number, body: Schemas["UserChange"]) {
  await answer(client.PATCH("/api/v1/users/{id}", { params: { path: { id } }, body }));
  await refreshAccounts();
}
