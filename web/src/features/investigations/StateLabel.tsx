import { Group, Progress } from "@mantine/core";
import { formatShare } from "@/format/numbers";
import { Status } from "@/ui/Status";
import type { Investigation } from "./investigation";

const RESTING = {
  queued: <Status tone="waiting">Queued</Status>,
  done: <Status tone="good">Done</Status>,
  failed: <Status tone="bad">Failed</Status>,
};

const WORKING = { unpacking: "Unpacking", analysing: "Analysing", indexing: "Indexing" };

export function StateLabel({ investigation }: { investigation: Investigation }) {
  const { state, progress } = investigation;
  if (state === "unpacking" || state === "analysing" || state === "indexing") {
    return <Working label={WORKING[state]} share={progress} />;
  }
  return RESTING[state];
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
