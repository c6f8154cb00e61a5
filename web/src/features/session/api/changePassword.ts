import { answer, client, type Schemas } from "@/api/client";
import { rememberSession } from "./getSession";

export async function changePassword(body: Schemas["PasswordChange"]): Promise<void> {
  rememberSession(await answer(client.PUT("/api/v1/session/password", { body })));
}
