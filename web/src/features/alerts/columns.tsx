import { Checkbox, Group } from "@mantine/core";
import { IconFlag, IconMessage } from "@tabler/icons-react";
import { Value } from "@/eve/values/Value";
import { counted, formatCount } from "@/format/numbers";
import { formatSeconds } from "@/format/time";
import { visible } from "@/format/wireText";
import type { Column } from "@/ui/VirtualTable";
import type { Target } from "./useTriage";
import { groupId, type AlertGroup } from "./view";

type GroupColumn = Column<AlertGroup>;

export function tickColumn(ticked: Target, onToggle: (id: string) => void): GroupColumn {
  return {
    title: "",
    width: 40,
    cell: (group) => (
      <Checkbox
        size="xs"
        tabIndex={-1}
        aria-label="Select"
        checked={ticked === "all" || ticked.includes(groupId(group))}
        // With the focus in an input, the inbox's keys would be taken for typing.
        onMouseDown={(event) => event.preventDefault()}
        onClick={(event) => event.stopPropagation()}
        onChange={() => onToggle(groupId(group))}
      />
    ),
  };
}

function Rule({ group: { signature, comments, escalation } }: { group: AlertGroup }) {
  return (
    <>
      <Value field="alert.signature" value={signature} kind="prose" inRow />
      <Group gap={3} ml={8} fz="xs" c="dimmed" flex="none" wrap="nowrap">
        {escalation && <IconFlag size={13} color="var(--warning)" aria-label="Escalated" />}
        {comments > 0 && (
          <>
            <IconMessage size={13} aria-label={counted(comments, "comment")} />
            {comments}
          </>
        )}
      </Group>
    </>
  );
}

const address = (title: string, field: "src_ip" | "dest_ip", expendable: number): GroupColumn => ({
  title,
  width: 122,
  grow: 0.5,
  expendable,
  cell: (group) =>
    group[field] && <Value field={field} value={group[field]} kind="address" inRow />,
});

const time = (text: string) => <span className="mono dimmed">{formatSeconds(text)}</span>;

export function groupColumns(escalated: boolean): GroupColumn[] {
  const seen: GroupColumn[] = [
    { title: "First seen (UTC)", width: 152, expendable: 5, cell: ({ first }) => time(first) },
    { title: "Last seen (UTC)", width: 158, expendable: 4, cell: ({ last }) => time(last) },
  ];
  const escalation: GroupColumn[] = [
    {
      title: "Escalated by",
      width: 110,
      expendable: 3,
      cell: ({ escalation }) => <span>{visible(escalation?.actor ?? "")}</span>,
    },
    {
      title: "Escalated (UTC)",
      width: 158,
      expendable: 4,
      cell: ({ escalation }) => escalation && time(escalation.time),
    },
  ];
  return [
    {
      title: "Severity",
      width: 92,
      cell: ({ severity }) =>
        severity !== null && (
          <Value field="alert.severity" value={severity} kind="severity" inRow />
        ),
    },
    { title: "Alerts", width: 60, numeric: true, cell: ({ count }) => formatCount(count) },
    { title: "Rule", width: 280, grow: 3, cell: (group) => <Rule group={group} /> },
    address("Source", "src_ip", 1),
    address("Destination", "dest_ip", 2),
    ...(escalated ? escalation : seen),
  ];
}
