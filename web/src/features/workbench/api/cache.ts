import { queryClient } from "@/api/queryClient";

/** After a deploy. It does not wait, since an explanation on a large capture is among them. */
export function refreshRules(): void {
  void queryClient.invalidateQueries({ queryKey: ["rules"] });
}

export function refreshTests(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["rules", "tests"] });
}
