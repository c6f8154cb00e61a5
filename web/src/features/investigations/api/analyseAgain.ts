import { answer, client } from "@/api/client";
import { remember } from "./cache";

export async function analyseAgain({ id, homeNet }: { id: string; homeNet?: string }) {
  const params = { path: { id } };
  const body = { home_net: homeNet };
  return remember(
    await answer(client.POST("/api/v1/investigations/{id}/analysis", { params, body })),
  );
}
