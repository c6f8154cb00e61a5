import { answer, client } from "@/api/client";
import { remember } from "./cache";

export async function analyseAgain(id: string) {
  const params = { path: { id } };
  return remember(await answer(client.POST("/api/v1/investigations/{id}/analysis", { params })));
}
