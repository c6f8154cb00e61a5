import { ActionIcon } from "@mantine/core";
import { IconRefresh } from "@tabler/icons-react";
import { refreshEvents } from "@/api/events/cache";
import { Page } from "@/ui/Page";
import { TimeRange } from "@/ui/TimeRange";
import { rangeOf } from "@/url/scope";
import { ALL_TIME } from "@/url/timeRange";
import { EventExplorer } from "./EventExplorer";
import { ALL_TYPES, type ChangeView, type EventView } from "./view";

interface Props {
  investigation: string | undefined;
  view: EventView;
  onChange: ChangeView;
}

export function SearchPage({ investigation, view, onChange }: Props) {
  const range = rangeOf({ ...view, investigation });
  // To the explorer no range is all time, where this page would take it for its default.
  const change: ChangeView = (next, options) =>
    onChange("from" in next ? { ...next, from: next.from ?? ALL_TIME } : next, options);
  const actions = (
    <>
      <TimeRange range={range} onChange={onChange} />
      {!investigation && (
        <ActionIcon
          variant="default"
          size={30}
          aria-label="Refresh"
          title="Refresh"
          onClick={() => refreshEvents(undefined)}
        >
          <IconRefresh size={16} />
        </ActionIcon>
      )}
    </>
  );
  return (
    <Page title="Search" actions={actions}>
      <EventExplorer
        source={{ investigation, types: [], first: null, last: null, changing: false }}
        view={{ ...view, ...range, type: view.type ?? ALL_TYPES }}
        rangeShown
        onChange={change}
      />
    </Page>
  );
}
