import { answer, client, type Schemas } from "@/api/client";
import { refreshAccounts } from "./cache";

export async function createToken(body: Schemas["NewToken"]) {
  const issued = await answer(client.POST("/api/v1/tokens", { body }));
  await refreshAccounts();
  return issued;
}
