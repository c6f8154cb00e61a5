import { answer, client } from "@/api/client";
import { rememberSession } from "./getSession";

export async function setUp(body: { secret: string; username: string; password: string }) {
  rememberSession(await answer(client.POST("/api/v1/setup", { body })));
}
