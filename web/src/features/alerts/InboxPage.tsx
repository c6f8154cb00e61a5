import { Group, SegmentedControl, Tabs } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { hasStatus } from "@/api/problem";
import { LossNotice } from "@/eve/query/LossNotice";
import { narrow } from "@/eve/query/query";
import { QueryFault } from "@/eve/query/QueryFault";
import { QueryHelp } from "@/eve/query/QueryHelp";
import { QueryInput } from "@/eve/query/QueryInput";
import { ValueMenu } from "@/eve/values/ValueMenu";
import { Page } from "@/ui/Page";
import { CountedTab, TabList } from "@/ui/Tabs";
import { TimeRange } from "@/ui/TimeRange";
import { rangeOf } from "@/url/scope";
import { oneOf } from "@/url/searchParams";
import { useResolvedRange } from "@/url/timeRange";
import { groupsQuery } from "./api/listGroups";
import { GroupList } from "./GroupList";
import { useTriage } from "./useTriage";
import { STATES, type ChangeView, type InboxView } from "./view";

const TITLES = { inbox: "Inbox", escalated: "Escalated", archived: "Archived" };
const SORTS = [
  { value: "latest", label: "Latest" },
  { value: "count", label: "Most" },
];

export function InboxPage({ view, onChange }: { view: InboxView; onChange: ChangeView }) {
  const { investigation, q, state = "inbox", sort = "latest" } = view;
  const range = rangeOf(view);
  // The start stays where it was when the range was chosen: no alert leaves the inbox unseen.
  const period = { investigation, ...useResolvedRange(range) };
  const selection = { ...period, q };
  const list = useInfiniteQuery({
    ...groupsQuery(selection, state, sort),
    placeholderData: keepPreviousData,
  });
  const triage = useTriage(selection, state);
  const fault = hasStatus(list.error, 400) ? list.error : undefined;
  const show = (tab: unknown) => onChange({ state: oneOf(tab, STATES), group: undefined });
  useHotkeys(STATES.map((tab, index) => [String(index + 1), () => show(tab)]));

  const counts = { [state]: list.isPlaceholderData ? undefined : list.data?.total };
  if (state !== "escalated") counts.escalated = list.data?.escalated || undefined;
  return (
    <Page title="Alerts" actions={<TimeRange range={range} onChange={onChange} />}>
      <ValueMenu
        scope={{ investigation, ...range }}
        onCondition={(condition) => onChange({ q: narrow(q, condition) })}
      >
        <Group px="md" pb={4} gap={8} wrap="nowrap">
          <QueryInput
            label="Search alerts"
            placeholder="Search, such as alert.severity:1 ip:10.0.0.0/8"
            value={q ?? ""}
            invalid={!!fault}
            among={{ ...period, q: "event_type:alert" }}
            onSearch={(text) => onChange({ q: text || undefined, group: undefined })}
          />
          <SegmentedControl
            size="xs"
            p={2}
            aria-label="Order"
            data={SORTS}
            value={sort}
            onChange={(value) => onChange({ sort: value === "count" ? value : undefined })}
            // It would keep the focus, and with it the inbox's keys.
            onPointerUp={({ currentTarget }) =>
              setTimeout(() => currentTarget.querySelector<HTMLElement>(":focus")?.blur())
            }
          />
          <QueryHelp />
        </Group>
        {fault ? (
          <Group px="md" py={4} grow>
            <QueryFault query={q ?? ""} error={fault} />
          </Group>
        ) : (
          <>
            <LossNotice selection={period} />
            <Tabs value={state} onChange={show}>
              <TabList label="States">
                {STATES.map((tab) => (
                  <CountedTab key={tab} value={tab} count={counts[tab]}>
                    {TITLES[tab]}
                  </CountedTab>
                ))}
              </TabList>
            </Tabs>
            <GroupList
              // What was selected under one search must not be acted on under another.
              key={JSON.stringify([selection, state])}
              list={list}
              selection={selection}
              triage={triage}
              view={view}
              onChange={onChange}
            />
          </>
        )}
      </ValueMenu>
    </Page>
  );
}
