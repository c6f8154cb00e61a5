import { answer, client } from "@/api/client";
import { refreshAccounts } from "./cache";

export async function deleteUser(id: number) {
  await answer(client.DELETE("/api/v1/users/{id}", { params: { path: { id } } }));
  await refreshAccounts();
}
