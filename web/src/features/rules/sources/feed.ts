import type { Schemas } from "@/api/client";
import type { Deployment } from "../rule";

export type Feed = Schemas["Feed"];
export type Result = Deployment & { feed?: Feed };

/** Something slow that the page reports on. */
export interface Job {
  doing: string;
  run: () => Promise<Result>;
}

export const fetching = (name: string): string =>
  `Fetching ${name}, and having the engine check it. A large feed takes a while.`;

const INTERVALS: Record<number, string> = { 1: "Every hour", 24: "Daily", 168: "Weekly" };

export function describeInterval(hours: number | null): string {
  return hours === null ? "Only on request" : (INTERVALS[hours] ?? `Every ${hours} hours`);
}
