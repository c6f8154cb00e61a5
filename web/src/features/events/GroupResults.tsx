import { IconSearchOff } from "@tabler/icons-react";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Selection } from "@/api/events/selection";
import { nextPage } from "@/api/paging";
import { TimeChart } from "@/chart/TimeChart";
import { kindOf } from "@/eve/eventTypes";
import { Value } from "@/eve/values/Value";
import { formatCount } from "@/format/numbers";
import { formatSeconds } from "@/format/time";
import { Empty, Failed, Loading } from "@/ui/States";
import { TableFooter } from "@/ui/TableFooter";
import { VirtualTable, type Column } from "@/ui/VirtualTable";
import { groupsQuery, type EventGroup } from "./api/listGroups";

interface Props {
  selection: Selection;
  onZoom: (from: string, to: string) => void;
}

/** The answer to a query that ends in `| groupby`. */
export function GroupResults({ selection, onZoom }: Props) {
  const groups = useInfiniteQuery(groupsQuery(selection));
  const [selected, setSelected] = useState<string>();
  if (!groups.data) {
    if (!groups.error) return <Loading rows={12} />;
    return <Failed title="The search failed" error={groups.error} onRetry={groups.refetch} />;
  }
  const { fields, items, total } = groups.data;
  if (total === 0) {
    return (
      <Empty icon={IconSearchOff} title="Nothing to group">
        No event matches. Try a wider search or time range.
      </Empty>
    );
  }
  return (
    <>
      <TimeChart selection={selection} title="Events" bySeverity={false} onZoom={onZoom} />
      <VirtualTable
        label="Groups"
        columns={[COUNT, ...fields.map(valueColumn), seen("first"), seen("last")]}
        rows={items}
        total={total}
        rowKey={(group) => JSON.stringify(group.values)}
        selected={selected}
        onSelect={setSelected}
        onNearEnd={nextPage(groups)}
      />
      <TableFooter list={groups} />
    </>
  );
}

const COUNT: Column<EventGroup> = {
  title: "Events",
  width: 96,
  numeric: true,
  cell: ({ count }) => formatCount(count),
};

function valueColumn(field: string, index: number): Column<EventGroup> {
  return {
    title: field,
    width: 110,
    grow: 1,
    cell: ({ values }) => {
      const value = values[index] ?? undefined;
      if (value === undefined) return <span className="dimmed">none</span>;
      return <Value field={field} value={value} kind={kindOf(field)} />;
    },
  };
}

function seen(end: "first" | "last"): Column<EventGroup> {
  return {
    title: end === "first" ? "First seen (UTC)" : "Last seen (UTC)",
    width: 160,
    expendable: end === "first" ? 2 : 1,
    cell: (group) => <span className="mono dimmed">{formatSeconds(group[end])}</span>,
  };
}
