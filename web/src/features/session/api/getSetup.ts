import { answer, client } from "@/api/client";

/** Whether the appliance still waits for its first administrator. */
export async function isSetupNeeded(): Promise<boolean> {
  return (await answer(client.GET("/api/v1/setup"))).needed;
}
