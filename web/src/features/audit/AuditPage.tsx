import { Group, SegmentedControl, Text } from "@mantine/core";
import { IconSearchOff } from "@tabler/icons-react";
import { useInfiniteQuery } from "@tanstack/react-query";
import { counted } from "@/format/numbers";
import { formatSeconds } from "@/format/time";
import { visible } from "@/format/wireText";
import { Page } from "@/ui/Page";
import { PagedTable, type PlainColumn } from "@/ui/PagedTable";
import { SearchInput } from "@/ui/SearchInput";
import { Empty } from "@/ui/States";
import { Status } from "@/ui/Status";
import { entriesQuery, type Entry } from "./api/listEntries";
import { parseAuditView, type AuditView } from "./view";

const OUTCOMES = {
  done: { label: "Done", tone: "good" },
  denied: { label: "Denied", tone: "bad" },
  failed: { label: "Failed", tone: "warning" },
} as const;

const CHOICES = [
  { value: "all", label: "All" },
  ...Object.entries(OUTCOMES).map(([value, { label }]) => ({ value, label })),
];

const words = (name: string) => name.replaceAll("_", " ");

const COLUMNS: PlainColumn<Entry>[] = [
  { title: "Time (UTC)", width: 168, cell: ({ time }) => formatSeconds(time) },
  {
    title: "Who",
    width: 180,
    cell: ({ actor, credential }) => (
      <>
        {actor ?? <span className="dimmed">Not signed in</span>}
        <small>{credential && words(credential)}</small>
      </>
    ),
  },
  {
    title: "What",
    cell: ({ action, subject, request }) => (
      <>
        <Text span fw={500} mr={6}>
          {words(action).replace(/^./, (first) => first.toUpperCase())}
        </Text>{" "}
        {visible(subject ?? "")}
        <small className="mono">{visible(request ?? "")}</small>
      </>
    ),
  },
  {
    title: "From",
    width: 130,
    cell: ({ address }) => <span className="mono">{visible(address ?? "")}</span>,
  },
  {
    title: "Outcome",
    width: 124,
    cell: ({ outcome, status }) => (
      <Status tone={OUTCOMES[outcome].tone}>
        {OUTCOMES[outcome].label} {outcome !== "done" && <span className="dimmed">{status}</span>}
      </Status>
    ),
  },
];

export function AuditPage({
  view,
  onChange,
}: {
  view: AuditView;
  onChange: (change: AuditView) => void;
}) {
  const list = useInfiniteQuery(entriesQuery(view));
  return (
    <Page
      title="Audit log"
      status={list.data && <Text c="dimmed">{counted(list.data.total, "entry", "entries")}</Text>}
    >
      <Group px="md" pb="sm" gap={8} wrap="nowrap">
        <SearchInput
          label="Search the audit log"
          placeholder="A user, an address, an action or a name"
          value={view.q ?? ""}
          onSearch={(q) => onChange({ q: q || undefined })}
        />
        <SegmentedControl
          size="xs"
          aria-label="Outcome"
          data={CHOICES}
          value={view.outcome ?? "all"}
          onChange={(outcome) => onChange(parseAuditView({ ...view, outcome }))}
        />
      </Group>
      <PagedTable
        label="The audit log"
        list={list}
        columns={COLUMNS}
        empty={
          <Empty icon={IconSearchOff} title="No entry matches">
            The log holds sign-ins and requests that change something. Try fewer words, or all
            outcomes.
          </Empty>
        }
      />
    </Page>
  );
}
