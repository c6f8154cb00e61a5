import { answer, client } from "@/api/client";
import { queryClient } from "@/api/queryClient";
import type { RuleId } from "../rule";

export async function deleteRule({ gid, sid }: RuleId): Promise<void> {
  await answer(client.DELETE("/api/v1/rules/{sid}", { params: { path: { sid }, query: { gid } } }));
  // Its own detail is about to close, and asking for it again would only fail.
  void queryClient.invalidateQueries({ queryKey: ["rules", "one"], refetchType: "none" });
  void queryClient.invalidateQueries({
    predicate: ({ queryKey }) => queryKey[0] === "rules" && queryKey[1] !== "one",
  });
}
