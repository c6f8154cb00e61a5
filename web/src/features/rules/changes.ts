import { formatCount } from "@/format/numbers";
import type { RuleChanges } from "./rule";

/** "37,800 added, 2 replaced, 167 refused", leaving out what didn't happen. */
export function describeChanges(changes: RuleChanges): string {
  const outcomes: [number, string][] = [
    [changes.added, "added"],
    [changes.replaced, "replaced"],
    [changes.unchanged, "unchanged"],
    [changes.commented, "commented out"],
    [changes.errors.length, "refused"],
  ];
  const happened = outcomes.filter(([count]) => count > 0);
  return happened.map(([count, word]) => `${formatCount(count)} ${word}`).join(", ") || "0 added";
}
