import { Group, Stack, Tabs, Text, Title } from "@mantine/core";
import { IconArrowRight, IconSearchOff } from "@tabler/icons-react";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { formatMilliseconds } from "@/format/time";
import { visible, visibleLines } from "@/format/wireText";
import { CodeBlock } from "@/ui/CodeBlock";
import { CountedTab, TabList } from "@/ui/Tabs";
import { PanelBody, SidePanel } from "@/ui/SidePanel";
import { Empty, Failed, Loading } from "@/ui/States";
import { eventQuery } from "../api/getEvent";
import { eventsQuery } from "../api/listEvents";
import { summarise } from "../eventTypes";
import { eventId, textAt, valueAt, type EveRecord } from "../record";
import { term } from "../search/query";
import { Endpoint } from "../values/Endpoint";
import { Value } from "../values/Value";
import { ALL_TYPES, type ChangeView } from "../view";
import { FieldSection } from "./FieldSection";
import { FlowRecords } from "./FlowRecords";
import { PayloadSection } from "./PayloadSection";
import { RuleSection } from "./RuleSection";
import { sections } from "./sections";

const FLOW_RECORDS = 100;

interface Props {
  investigation: string | undefined;
  id: string;
  /** The record, if the table already holds it. */
  loaded: EveRecord | undefined;
  onChange: ChangeView;
}

export function EventPanel({ investigation, id, loaded, onChange }: Props) {
  const fetched = useQuery({ ...eventQuery(investigation, id), enabled: !loaded });
  const record = loaded ?? fetched.data;
  return (
    <SidePanel
      label="Event detail"
      heading={record && <Heading record={record} />}
      onClose={() => onChange({ event: undefined })}
    >
      {record ? (
        <Detail investigation={investigation} record={record} onChange={onChange} />
      ) : fetched.isError ? (
        <Failed title="The event can't be shown" error={fetched.error} onRetry={fetched.refetch} />
      ) : fetched.isPending ? (
        <Loading />
      ) : (
        <Empty icon={IconSearchOff} title="No such event">
          The link may be from an earlier analysis of this capture. Pick an event in the table.
        </Empty>
      )}
    </SidePanel>
  );
}

function Heading({ record }: { record: EveRecord }) {
  const type = textAt(record, "event_type");
  const signature = textAt(record, "alert.signature");
  const priority = valueAt(record, "alert.severity");
  const category = textAt(record, "alert.category");
  return (
    <Stack gap={5}>
      <Title order={2} lineClamp={4}>
        {signature ? (
          <Value field="alert.signature" value={signature} kind="prose" />
        ) : (
          visible(summarise(record) || type)
        )}
      </Title>
      <Group gap="2px 12px" fz="xs" c="dimmed">
        <Text span inherit c="var(--mantine-color-text)">
          {priority === undefined ? (
            <Value field="event_type" value={type} />
          ) : (
            <Value field="alert.severity" value={priority} kind="severity" />
          )}
        </Text>
        {category && <Value field="alert.category" value={category} kind="prose" />}
        <span>{formatMilliseconds(textAt(record, "timestamp"))} UTC</span>
      </Group>
      {"src_ip" in record && (
        <Group gap="0 8px">
          <Endpoint record={record} side="src" />
          <IconArrowRight size={13} className="dimmed" aria-label="to" />
          <Endpoint record={record} side="dest" />
        </Group>
      )}
    </Stack>
  );
}

interface DetailProps extends Pick<Props, "investigation" | "onChange"> {
  record: EveRecord;
}

function Detail({ investigation, record, onChange }: DetailProps) {
  const [chosen, setChosen] = useState<string | null>("overview");
  const flowId = valueAt(record, "flow_id");
  const q = flowId === undefined ? undefined : term("flow_id", flowId);
  const flow = useInfiniteQuery({
    ...eventsQuery({ investigation, q }, "asc", FLOW_RECORDS),
    enabled: q !== undefined,
  });
  const tab = chosen === "flow" && q === undefined ? "overview" : chosen;
  const json = JSON.stringify(record, null, 2);

  return (
    <Tabs value={tab} onChange={setChosen} display="contents">
      <TabList>
        <CountedTab value="overview">Overview</CountedTab>
        {q !== undefined && (
          <CountedTab value="flow" count={flow.data?.total}>
            Same flow
          </CountedTab>
        )}
        <CountedTab value="json">JSON</CountedTab>
      </TabList>
      <PanelBody key={`${eventId(record)} ${tab ?? ""}`}>
        {tab === "overview" && (
          <>
            <RuleSection record={record} />
            <PayloadSection record={record} />
            {sections(record).map((section) => (
              <FieldSection key={section.prefix} {...section} />
            ))}
          </>
        )}
        {tab === "flow" && (
          <FlowRecords
            records={flow}
            current={eventId(record)}
            onSelect={(event) => {
              setChosen("overview");
              onChange({ event });
            }}
            onShowAll={() => onChange({ q, type: ALL_TYPES, from: undefined, to: undefined })}
          />
        )}
        {tab === "json" && (
          <CodeBlock label="JSON" copy={json}>
            {visibleLines(json)}
          </CodeBlock>
        )}
      </PanelBody>
    </Tabs>
  );
}
