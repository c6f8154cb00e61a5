/** Search, chart, table and detail over one body of events. Its whole state is the `view`. */
import { Group, Tabs } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { refreshEvents } from "@/api/events/cache";
import { topValuesQuery } from "@/api/events/getTopValues";
import { hasStatus } from "@/api/problem";
import { ANY_TYPE, eventType, tabOrder } from "@/eve/eventTypes";
import { LossNotice } from "@/eve/query/LossNotice";
import { groupBy, narrow, splitPipe, term } from "@/eve/query/query";
import { QueryFault } from "@/eve/query/QueryFault";
import { QueryHelp } from "@/eve/query/QueryHelp";
import { QueryInput } from "@/eve/query/QueryInput";
import { ValueMenu } from "@/eve/values/ValueMenu";
import { CountedTab, TabList } from "@/ui/Tabs";
import { useResolvedRange } from "@/url/timeRange";
import { ColumnChoice } from "./ColumnChoice";
import { ExportMenu } from "./ExportMenu";
import { GroupResults } from "./GroupResults";
import { RangeChip } from "./RangeChip";
import { Results } from "./Results";
import { SavedSearches } from "./SavedSearches";
import { ALL_TYPES, columnsOf, type ChangeView, type EventView, type EventSource } from "./view";

const MOST_TYPES = 100;

interface Props {
  source: EventSource;
  view: EventView;
  /** The page shows the time range itself. */
  rangeShown?: boolean;
  onChange: ChangeView;
}

export function EventExplorer({ source, view, rangeShown, onChange }: Props) {
  const { investigation, changing } = source;
  useEffect(
    () => (changing ? () => refreshEvents(investigation) : undefined),
    [changing, investigation],
  );
  const period = { investigation, ...useResolvedRange(view) };

  // This request carries the query exactly as typed, so its faults point at the right column.
  const types = useQuery({
    ...topValuesQuery({ ...period, q: view.q }, "event_type", MOST_TYPES),
    placeholderData: keepPreviousData,
  });
  const fault = hasStatus(types.error, 400) ? types.error : undefined;
  const counts = types.data && new Map(types.data.items.map((t) => [String(t.value), t.count]));
  const total = counts && [...counts.values()].reduce((sum, count) => sum + count, 0);
  const tab = view.type ?? "alert";
  const tabs = tabOrder([...source.types, ...(counts?.keys() ?? []), tab]);
  const q = tab === ALL_TYPES ? view.q : narrow(view.q, term("event_type", tab));
  const selection = { ...period, q };
  const columns = columnsOf(view);
  const setColumns = (names: string[]) => onChange({ columns: names.join(",") || undefined });

  return (
    <ValueMenu
      scope={{ investigation, from: view.from, to: view.to }}
      onCondition={(condition) => onChange({ q: narrow(view.q, condition) })}
      onGroup={(field) => onChange({ q: groupBy(view.q, field), event: undefined })}
    >
      <Group px="md" pb={4} gap={8} wrap="nowrap">
        <QueryInput
          label="Search events"
          placeholder="Search, such as ip:10.0.0.0/8 dest_port:443"
          value={view.q ?? ""}
          invalid={!!fault}
          among={period}
          onSearch={(text) =>
            text === (view.q ?? "")
              ? refreshEvents(investigation)
              : onChange({ q: text || undefined })
          }
        />
        {!rangeShown && (
          <RangeChip
            from={period.from}
            to={view.to}
            onClear={() => onChange({ from: undefined, to: undefined })}
          />
        )}
        <SavedSearches
          query={q ?? ""}
          columns={columns}
          onOpen={(saved) =>
            onChange({
              q: saved.query || undefined,
              columns: saved.columns.join(",") || undefined,
              type: ALL_TYPES,
              event: undefined,
            })
          }
        />
        <ColumnChoice columns={columns} onChange={setColumns} />
        <ExportMenu
          selection={selection}
          count={tab === ALL_TYPES ? total : counts && (counts.get(tab) ?? 0)}
          columns={columns.length > 0 ? ["timestamp", ...columns] : []}
        />
        <QueryHelp />
      </Group>
      {fault ? (
        <Group px="md" py={4} grow>
          <QueryFault query={view.q ?? ""} error={fault} />
        </Group>
      ) : (
        <>
          <LossNotice selection={period} />
          <Tabs value={tab} onChange={(type) => onChange({ type: type ?? tab, event: undefined })}>
            <TabList label="Event types">
              {tabs
                .filter((name) => name !== ALL_TYPES)
                .map((name) => (
                  <CountedTab key={name} value={name} count={counts && (counts.get(name) ?? 0)}>
                    {eventType(name).title}
                  </CountedTab>
                ))}
              <CountedTab value={ALL_TYPES} count={total}>
                {ANY_TYPE.title}
              </CountedTab>
            </TabList>
          </Tabs>
          {splitPipe(view.q).pipe ? (
            <GroupResults selection={selection} onZoom={(from, to) => onChange({ from, to })} />
          ) : (
            <Results
              key={tab}
              source={source}
              selection={selection}
              view={view}
              tab={tab}
              matches={total ?? 0}
              onChange={onChange}
            />
          )}
        </>
      )}
    </ValueMenu>
  );
}
