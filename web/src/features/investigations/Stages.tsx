import { Center, Group, Loader, Progress, Stack, Text } from "@mantine/core";
import { IconCircleCheck, IconCircleDashed } from "@tabler/icons-react";
import { formatShare } from "@/format/numbers";
import type { Investigation } from "./investigation";

const STAGES = [
  { state: "queued", title: "Queued", note: "Waiting for the analyses before it." },
  { state: "unpacking", title: "Unpacking", note: "Taking the files out of their archive." },
  { state: "analysing", title: "Analysing", note: "The engine is running the rules over it." },
  { state: "indexing", title: "Indexing", note: "Making the events searchable." },
];

/** How far a first analysis has come. */
export function Stages({ investigation: { state, progress } }: { investigation: Investigation }) {
  const current = STAGES.findIndex((stage) => stage.state === state);
  // The engine reads no packet until it has compiled rules that it hasn't seen before.
  const compiling = state === "analysing" && progress === 0;
  return (
    <Center flex={1} pb="12vh" style={{ borderTop: "1px solid var(--border)" }}>
      <Stack w={400} gap="lg" role="status">
        {STAGES.map(({ title, note }, stage) => (
          <Group key={title} align="flex-start" gap="sm" wrap="nowrap">
            {stage < current && <IconCircleCheck size={20} color="var(--success)" />}
            {stage === current && <Loader size={16} m={2} />}
            {stage > current && <IconCircleDashed size={20} className="dimmed" />}
            <Stack flex={1} gap={6}>
              <Group justify="space-between">
                <Text fw={600} c={stage === current ? undefined : "dimmed"}>
                  {title}
                </Text>
                {stage === current && stage > 0 && <Text c="dimmed">{formatShare(progress)}</Text>}
              </Group>
              {stage === current && (
                <>
                  {stage > 0 && <Progress size={6} value={progress * 100} aria-label={title} />}
                  <Text size="xs" c="dimmed">
                    {compiling ? "Loading the rules. New ones are compiled first, once." : note}
                  </Text>
                </>
              )}
            </Stack>
          </Group>
        ))}
        <Text size="xs" c="dimmed" ml={32}>
          You can leave this page: the work goes on.
        </Text>
      </Stack>
    </Center>
  );
}
