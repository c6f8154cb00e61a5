/** Search, chart, table and detail over one body of events. Its whole state is the `view`. */
import { Group, Tabs } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { hasStatus } from "@/api/problem";
import { SearchInput } from "@/ui/SearchInput";
import { CountedTab, TabList } from "@/ui/Tabs";
import { refreshEvents } from "@/api/events/cache";
import { topValuesQuery } from "@/api/events/getTopValues";
import { ANY_TYPE, eventType, tabOrder } from "./eventTypes";
import { Results } from "./Results";
import { narrow } from "./search/query";
import { QueryFault } from "./search/QueryFault";
import { QueryHelp } from "./search/QueryHelp";
import { RangeChip } from "./search/RangeChip";
import { ValueMenu } from "./values/ValueMenu";
import { ALL_TYPES, selectionOf, type ChangeView, type EventView, type EventSource } from "./view";

const MOST_TYPES = 100;

interface Props {
  source: EventSource;
  view: EventView;
  onChange: ChangeView;
}

export function EventExplorer({ source, view, onChange }: Props) {
  const { investigation, changing } = source;
  useEffect(
    () => (changing ? () => refreshEvents(investigation) : undefined),
    [changing, investigation],
  );

  // This request carries the query exactly as typed, so its faults point at the right column.
  const types = useQuery({
    ...topValuesQuery(selectionOf(view, investigation), "event_type", MOST_TYPES),
    placeholderData: keepPreviousData,
  });
  const fault = hasStatus(types.error, 400) ? types.error : undefined;
  const counts = types.data && new Map(types.data.items.map((top) => [top.value, top.count]));
  const total = counts && [...counts.values()].reduce((sum, count) => sum + count, 0);
  const tab = view.type ?? "alert";

  return (
    <ValueMenu onCondition={(condition) => onChange({ q: narrow(view.q, condition) })}>
      <Group px="md" pb={4} gap={8} wrap="nowrap">
        <SearchInput
          label="Search events"
          placeholder="Search, such as ip:10.0.0.0/8 dest_port:443"
          value={view.q ?? ""}
          invalid={!!fault}
          onSearch={(q) => onChange({ q: q || undefined })}
        />
        <RangeChip
          from={view.from}
          to={view.to}
          onClear={() => onChange({ from: undefined, to: undefined })}
        />
        <QueryHelp />
      </Group>
      {fault ? (
        <Group px="md" py={4} grow>
          <QueryFault query={view.q ?? ""} error={fault} />
        </Group>
      ) : (
        <>
          <Tabs value={tab} onChange={(type) => onChange({ type: type ?? tab, event: undefined })}>
            <TabList label="Event types">
              {tabOrder([...source.types, tab].filter((name) => name !== ALL_TYPES)).map((name) => (
                <CountedTab key={name} value={name} count={counts && (counts.get(name) ?? 0)}>
                  {eventType(name).title}
                </CountedTab>
              ))}
              <CountedTab value={ALL_TYPES} count={total}>
                {ANY_TYPE.title}
              </CountedTab>
            </TabList>
          </Tabs>
          <Results
            key={tab}
            source={source}
            view={view}
            tab={tab}
            matches={total ?? 0}
            onChange={onChange}
          />
        </>
      )}
    </ValueMenu>
  );
}
