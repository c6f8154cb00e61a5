import { answer, client } from "@/api/client";
import { refreshing } from "./cache";

export function rollBack(number: number) {
  return refreshing(
    answer(client.POST("/api/v1/rulesets/{number}/rollback", { params: { path: { number } } })),
  );
}
