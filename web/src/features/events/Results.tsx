import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { nextPage } from "@/api/paging";
import { formatSeconds } from "@/format/time";
import { Main, Split } from "@/ui/Split";
import { Failed, Loading } from "@/ui/States";
import { TableFooter } from "@/ui/TableFooter";
import { VirtualTable } from "@/ui/VirtualTable";
import { eventsQuery } from "@/api/events/listEvents";
import { TimeChart } from "@/chart/TimeChart";
import { EventPanel } from "./EventPanel";
import { ANY_TYPE, eventType } from "@/eve/eventTypes";
import { NoEvents } from "./NoEvents";
import { Rankings } from "./Rankings";
import { eventId } from "@/eve/record";
import { eventColumns } from "./columns";
import {
  ALL_TYPES,
  columnsOf,
  type Selection,
  type ChangeView,
  type EventView,
  type EventSource,
} from "./view";

interface Props {
  source: EventSource;
  selection: Selection;
  view: EventView;
  onChange: ChangeView;
  tab: string;
  /** How many events match, of any type. */
  matches: number;
}

/** One tab of the explorer: its chart, its table, and beside them top values or the open event. */
export function Results({ source, selection, view, tab, matches, onChange }: Props) {
  const type = tab === ALL_TYPES ? ANY_TYPE : eventType(tab);
  // A capture reads as a story, from its start; live data is watched at its end.
  const order = view.order ?? (source.investigation ? "asc" : "desc");
  const events = useInfiniteQuery({
    ...eventsQuery(selection, order),
    placeholderData: keepPreviousData,
  });
  const rows = events.data?.items ?? [];

  const day = (time: string | null) => time && formatSeconds(time).slice(0, 10);
  const oneDay = source.first !== null && day(source.first) === day(source.last);
  const onToggle = () => onChange({ order: order === "asc" ? "desc" : "asc" });

  return (
    <Split>
      <Main>
        {!events.data && events.error ? (
          <Failed title="The search failed" error={events.error} onRetry={events.refetch} />
        ) : !events.data ? (
          <Loading rows={12} />
        ) : rows.length === 0 ? (
          !events.isPlaceholderData && (
            <NoEvents
              type={type}
              live={!source.investigation}
              view={view}
              others={matches}
              onChange={onChange}
            />
          )
        ) : (
          <>
            <TimeChart
              selection={selection}
              title={type.title}
              bySeverity={tab === "alert"}
              onZoom={(from, to) => onChange({ from, to })}
            />
            <VirtualTable
              key={JSON.stringify([selection, order])}
              label={type.title}
              columns={eventColumns(type, columnsOf(view), oneDay, { order, onToggle })}
              rows={rows}
              total={events.data.total}
              rowKey={eventId}
              selected={view.event}
              onSelect={(event) => onChange({ event }, { replace: view.event !== undefined })}
              onNearEnd={nextPage(events)}
              stale={events.isPlaceholderData}
            />
            <TableFooter list={events} />
          </>
        )}
      </Main>
      {view.event ? (
        <EventPanel
          investigation={source.investigation}
          id={view.event}
          loaded={rows.find((row) => eventId(row) === view.event)}
          onChange={onChange}
        />
      ) : (
        rows.length > 0 && <Rankings rankings={type.rankings} selection={selection} />
      )}
    </Split>
  );
}
