import { answer, client, type Schemas } from "@/api/client";
import { refreshTests } from "./cache";

export async function addTest(body: Schemas["NewRuleTest"]) {
  const test = await answer(client.POST("/api/v1/rule-tests", { body }));
  await refreshTests();
  return test;
}
