import { Group } from "@mantine/core";
import {
  IconAlertCircle,
  IconAlertTriangle,
  IconCircleCheck,
  IconCircleOff,
  IconClock,
} from "@tabler/icons-react";
import type { ReactNode } from "react";

const TONES = {
  good: { icon: IconCircleCheck, colour: "var(--success)" },
  waiting: { icon: IconClock, colour: "var(--text-dimmed)" },
  off: { icon: IconCircleOff, colour: "var(--text-dimmed)" },
  warning: { icon: IconAlertTriangle, colour: "var(--warning)" },
  bad: { icon: IconAlertCircle, colour: "var(--danger)" },
};

/** A state in a word, with a symbol so that colour never carries it alone. */
export function Status({ tone, children }: { tone: keyof typeof TONES; children: ReactNode }) {
  const { icon: Symbol, colour } = TONES[tone];
  return (
    <Group gap={5} wrap="nowrap" fz="xs" flex="none">
      <Symbol size={15} color={colour} />
      {children}
    </Group>
  );
}
