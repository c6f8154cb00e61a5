import { queryClient } from "@/api/queryClient";

export function refreshRules(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["rules"] });
}
