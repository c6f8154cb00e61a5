import { queryClient } from "@/api/queryClient";
import type { Investigation } from "../investigation";

export const LIST_KEY = ["investigations", "list"];

export const UPLOADS_KEY = ["investigations", "uploads"];

export const oneKey = (id: string) => ["investigations", "one", id];

/** Milliseconds between looks at work in progress. */
export const POLL = 400;

export function refreshList(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: LIST_KEY });
}

export function refreshUploads(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: UPLOADS_KEY });
}

/** Takes in an investigation that a request has just made or changed. */
export async function remember(investigation: Investigation): Promise<Investigation> {
  queryClient.setQueryData(oneKey(investigation.id), investigation);
  await refreshList();
  return investigation;
}
