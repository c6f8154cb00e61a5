import { queryClient } from "@/api/queryClient";
import type { Investigation } from "../investigation";

export const LIST_KEY = ["investigations", "list"];

export const oneKey = (id: string) => ["investigations", "one", id];

/** Milliseconds between looks at work in progress. */
export const POLL = 400;

export function refreshList(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: LIST_KEY });
}

/** Takes in an investigation that a request has just made or changed. */
export async function remember(investigation: Investigation): Promise<Investigation> {
  queryClient.setQueryData(oneKey(investigation.id), investigation);
  await refreshList();
  return investigation;
}
