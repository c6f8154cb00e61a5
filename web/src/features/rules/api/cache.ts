import { queryClient } from "@/api/queryClient";

/** A deploy can change anything in this section, so all of its queries start with "rules". */
export function refreshRules(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["rules"] });
}

/** Waits for a change and then for what the page shows of it, also if it failed. */
export async function refreshing<Result>(change: Promise<Result>): Promise<Result> {
  try {
    return await change;
  } finally {
    await refreshRules();
  }
}
