import { Button, Group, Popover, Stack, TextInput } from "@mantine/core";
import { IconChevronDown, IconClock } from "@tabler/icons-react";
import { useState } from "react";
import { formatDuration, formatSeconds, formatSpan, parseTime } from "@/format/time";
import { ALL_TIME, lookBack, type Range } from "@/url/timeRange";

const PRESETS: Record<string, string> = {
  "now-15m": "Last 15 minutes",
  "now-1h": "Last hour",
  "now-6h": "Last 6 hours",
  "now-24h": "Last 24 hours",
  "now-7d": "Last 7 days",
  "now-30d": "Last 30 days",
  [ALL_TIME]: "All time",
};

function describe({ from = ALL_TIME, to }: Range): string {
  const back = lookBack(from);
  if (to && from === ALL_TIME) return `Before ${formatSeconds(to)} UTC`;
  if (to && back) return `${formatDuration(back)} ago – ${formatSeconds(to)} UTC`;
  if (to) return formatSpan(parseTime(from), parseTime(to));
  return (
    PRESETS[from] ?? (back ? `Last ${formatDuration(back)}` : `From ${formatSeconds(from)} UTC`)
  );
}

interface Props {
  /** The range in force, with the page's default filled in. */
  range: Range;
  /** Gets both ends, so that it can be merged into the URL. */
  onChange: (range: Range) => void;
}

/** Shows the time range, and offers the usual ones and one of the user's own. */
export function TimeRange({ range, onChange }: Props) {
  const [opened, setOpened] = useState(false);
  const choose = (chosen: Range) => {
    setOpened(false);
    onChange(chosen);
  };
  return (
    <Popover
      opened={opened}
      onChange={setOpened}
      position="bottom-end"
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button
          variant="default"
          flex="none"
          px={10}
          aria-label={`Time range: ${describe(range)}`}
          leftSection={<IconClock size={14} />}
          rightSection={<IconChevronDown size={14} />}
          onClick={() => setOpened(!opened)}
        >
          {describe(range)}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p={8}>
        <Group align="start" gap={12} wrap="nowrap">
          <Stack gap={0}>
            {Object.entries(PRESETS).map(([from, label]) => (
              <Button
                key={from}
                variant={from === (range.from ?? ALL_TIME) && !range.to ? "light" : "subtle"}
                c="var(--mantine-color-text)"
                justify="start"
                onClick={() => choose({ from, to: undefined })}
              >
                {label}
              </Button>
            ))}
          </Stack>
          <Absolute range={range} onChoose={choose} />
        </Group>
      </Popover.Dropdown>
    </Popover>
  );
}

const EXAMPLE = "Write it as 2019-05-15 08:11.";

/** Milliseconds since 1970: NaN for what is no time, and undefined for nothing. */
function typedTime(typed: string): number | undefined {
  const time = typed.replace(/UTC\s*$/i, "").trim();
  if (!time) return undefined;
  return /^\d{4}-\d\d-\d\d/.test(time) ? parseTime(time.replace(/\s+/, "T")) : NaN;
}

function Absolute({ range, onChoose }: { range: Range; onChoose: (range: Range) => void }) {
  const [typed, setTyped] = useState(() => {
    const back = lookBack(range.from);
    const from = back ? Date.now() - back : range.from !== ALL_TIME && range.from;
    return { from: from ? formatSeconds(from) : "", to: range.to ? formatSeconds(range.to) : "" };
  });
  const [faults, setFaults] = useState<Range>({});
  const submit = () => {
    const [from, to] = [typedTime(typed.from), typedTime(typed.to)];
    if (Number.isNaN(from)) setFaults({ from: EXAMPLE });
    else if (Number.isNaN(to)) setFaults({ to: EXAMPLE });
    else if (from !== undefined && to !== undefined && to <= from)
      setFaults({ to: "The end must be after the start." });
    else
      onChoose({
        from: from === undefined ? ALL_TIME : new Date(from).toISOString(),
        to: to === undefined ? undefined : new Date(to).toISOString(),
      });
  };
  const field = (end: keyof Range, label: string, placeholder: string) => (
    <TextInput
      size="xs"
      classNames={{ input: "mono" }}
      label={label}
      placeholder={placeholder}
      value={typed[end]}
      error={faults[end]}
      onChange={(event) => setTyped({ ...typed, [end]: event.target.value })}
    />
  );
  return (
    <form
      onSubmit={(event) => {
        // React passes it on to a search form that this one is drawn within.
        event.stopPropagation();
        event.preventDefault();
        submit();
      }}
    >
      <Stack gap={8} w={190} p={4}>
        {field("from", "From (UTC)", "The start")}
        {field("to", "To (UTC)", "Now")}
        <Button type="submit">Apply</Button>
      </Stack>
    </form>
  );
}
