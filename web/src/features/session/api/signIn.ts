import { answer, client } from "@/api/client";
import { rememberSession } from "./getSession";

export async function signIn(body: { username: string; password: string }) {
  rememberSession(await answer(client.POST("/api/v1/session", { body })));
}
