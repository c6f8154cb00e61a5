import { Anchor, Stack, Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { useRoleAtLeast } from "@/api/role";
import { counted, formatBytes } from "@/format/numbers";
import { formatSeconds } from "@/format/time";
import { visible, visibleLines } from "@/format/wireText";
import { PanelSection } from "@/ui/SidePanel";
import { ACTIONS } from "./actions";
import classes from "./History.module.css";

/** Who did what to a group and when, and what was kept of it. */
export function History({ detail: { history, evidence } }: { detail: Schemas["GroupDetail"] }) {
  const mayDownload = useRoleAtLeast("analyst");
  if (history.length === 0) return null;
  return (
    <PanelSection title="History">
      <Stack component="ol" className={classes.history} gap={8}>
        {history.map(({ id, kind, actor, time, comment, query }) => {
          const { done, icon: Symbol } = ACTIONS[kind];
          return (
            <li key={id}>
              <Symbol size={15} className="dimmed" />
              <div>
                <b>{visible(actor)}</b> {done.toLowerCase()}{" "}
                {query === null ? "it" : query ? "all that matched " : "all alerts"}
                {query && <span className="mono">{visible(query)}</span>}
                {comment && <blockquote>{visibleLines(comment)}</blockquote>}
              </div>
              <time dateTime={time}>{formatSeconds(time)} UTC</time>
            </li>
          );
        })}
      </Stack>
      {evidence && (
        <Text size="xs" c="dimmed" mt={8}>
          Kept as evidence: {counted(evidence.alerts.length, "alert")} and{" "}
          {counted(evidence.records.length, "record")} of the last one's flow.{" "}
          {evidence.packets_problem && `No packets. ${evidence.packets_problem}`}
          {evidence.packets_size !== null && mayDownload && (
            <Anchor inherit href={`/api/v1/alerts/evidence/${evidence.id}/packets`} download>
              Download its packets ({formatBytes(evidence.packets_size)})
            </Anchor>
          )}
        </Text>
      )}
    </PanelSection>
  );
}
