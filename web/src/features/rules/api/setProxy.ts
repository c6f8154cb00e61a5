import { answer, client } from "@/api/client";
import { refreshing } from "./cache";

export function setProxy(url: string | null) {
  return refreshing(answer(client.PUT("/api/v1/feeds/proxy", { body: { url } })));
}
