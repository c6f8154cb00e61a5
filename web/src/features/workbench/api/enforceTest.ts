import { answer, client } from "@/api/client";
import { refreshTests } from "./cache";

export async function enforceTest({ id, enforced }: { id: number; enforced: boolean }) {
  const request = { params: { path: { id } }, body: { enforced } };
  await answer(client.PATCH("/api/v1/rule-tests/{id}", request));
  await refreshTests();
}
