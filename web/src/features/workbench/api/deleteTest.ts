import { answer, client } from "@/api/client";
import { refreshTests } from "./cache";

export async function deleteTest(id: number) {
  await answer(client.DELETE("/api/v1/rule-tests/{id}", { params: { path: { id } } }));
  await refreshTests();
}
