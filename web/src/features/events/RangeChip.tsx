import { Button } from "@mantine/core";
import { IconClock, IconX } from "@tabler/icons-react";
import { formatSeconds, formatSpan, parseTime } from "@/format/time";

interface Props {
  from: string | undefined;
  to: string | undefined;
  onClear: () => void;
}

function describe(from: string | undefined, to: string | undefined): string | undefined {
  if (from && to) return formatSpan(parseTime(from), parseTime(to));
  if (from) return `From ${formatSeconds(from)} UTC`;
  return to && `Before ${formatSeconds(to)} UTC`;
}

/** The time range in force, if there is one. A click lifts it. */
export function RangeChip({ from, to, onClear }: Props) {
  const range = describe(from, to);
  if (!range) return null;
  return (
    <Button
      variant="light"
      fz="xs"
      px={10}
      title="Show the whole time span"
      leftSection={<IconClock size={14} />}
      rightSection={<IconX size={14} />}
      onClick={onClear}
    >
      {range}
    </Button>
  );
}
