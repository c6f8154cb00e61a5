import type { Schemas } from "@/api/client";

export type Investigation = Schemas["Investigation"];

export function isRunning({ state }: Investigation): boolean {
  return state !== "done" && state !== "failed";
}

/** Whether some analysis has finished. Its events stay while a later one runs, or if that fails. */
export function hasResults(investigation: Investigation): boolean {
  return investigation.state === "done" || Object.keys(investigation.counts).length > 0;
}

export function eventTotal({ counts }: Investigation): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}
