import { answer, client } from "@/api/client";
import { refreshAccounts } from "./cache";

export async function revokeToken(id: number) {
  await answer(client.DELETE("/api/v1/tokens/{id}", { params: { path: { id } } }));
  await refreshAccounts();
}
