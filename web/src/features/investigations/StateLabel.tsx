import { Group, Progress } from "@mantine/core";
import { IconAlertCircle, IconCircleCheck, IconClock } from "@tabler/icons-react";
import { formatShare } from "@/format/numbers";
import type { Investigation } from "./investigation";

const RESTING = {
  queued: { label: "Queued", icon: IconClock, colour: "var(--text-dimmed)" },
  done: { label: "Done", icon: IconCircleCheck, colour: "var(--success)" },
  failed: { label: "Failed", icon: IconAlertCircle, colour: "var(--danger)" },
};

const WORKING = { analysing: "Analysing", indexing: "Indexing" };

export function StateLabel({ investigation }: { investigation: Investigation }) {
  const { state, progress } = investigation;
  if (state === "analysing" || state === "indexing") {
    return <Working label={WORKING[state]} share={progress} />;
  }
  const { label, icon: Symbol, colour } = RESTING[state];
  return (
    <Group gap={5} wrap="nowrap" fz="xs" flex="none">
      <Symbol size={15} color={colour} />
      {label}
    </Group>
  );
}

export function Working({ label, share }: { label: string; share: number }) {
  return (
    <div style={{ width: 116, flex: "none" }}>
      <Group justify="space-between" gap={0} fz="xs" mb={2}>
        {label} <span className="dimmed">{formatShare(share)}</span>
      </Group>
      <Progress size={4} value={share * 100} aria-label={label} />
    </div>
  );
}
