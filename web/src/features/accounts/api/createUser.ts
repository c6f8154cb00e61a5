import { answer, client, type Schemas } from "@/api/client";
import { refreshAccounts } from "./cache";

export async function createUser(body: Schemas["NewUser"]) {
  await answer(client.POST("/api/v1/users", { body }));
  await refreshAccounts();
}
