/** How the pages say what a deploy did. */
import { Anchor } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { formatCount } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { Notice } from "@/ui/Notice";
import type { Deployment, Ruleset } from "./rule";

export const CHANGE_KINDS = ["added", "changed", "removed", "rejected"] as const;

/** Rules that an earlier ruleset rejected too are no news. */
export const newsOf = (totals: Ruleset["totals"]) => ({
  ...totals,
  rejected: totals.newly_rejected,
});

/** "2 added, 1 removed", leaving out what didn't happen. */
export function describeTotals({ totals }: Ruleset): string {
  const news = newsOf(totals);
  const happened = CHANGE_KINDS.filter((kind) => news[kind] > 0);
  const parts = happened.map((kind) => `${formatCount(news[kind])} ${kind}`);
  return parts.join(", ") || "no rule changed";
}

export function RulesetLink({ number, children }: { number: number; children?: string }) {
  return (
    <Anchor
      inherit
      renderRoot={(props) => (
        <Link {...props} to="/rules/deploys" search={{ number: `${number}` }} />
      )}
    >
      {children ?? `ruleset ${number}`}
    </Anchor>
  );
}

export function Outcome({ deployment, onClose }: { deployment: Deployment; onClose: () => void }) {
  const { deployed, ruleset } = deployment;
  if (!deployed) {
    return (
      <Notice tone="accent" onClose={onClose}>
        Nothing has changed, so nothing was deployed.
      </Notice>
    );
  }
  return (
    <Notice tone={ruleset.totals.newly_rejected > 0 ? "warning" : "success"} onClose={onClose}>
      {visible(ruleset.summary)}. Deployed as <RulesetLink number={ruleset.number} />:{" "}
      {describeTotals(ruleset)}.
    </Notice>
  );
}
