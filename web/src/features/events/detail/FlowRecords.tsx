import { Button, Text, UnstyledButton } from "@mantine/core";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { List } from "@/api/paging";
import { formatMilliseconds } from "@/format/time";
import { visible } from "@/format/wireText";
import { Failed, Loading } from "@/ui/States";
import { summarise } from "../eventTypes";
import { eventId, textAt, type EveRecord } from "../record";
import classes from "./FlowRecords.module.css";

interface Props {
  records: UseInfiniteQueryResult<List<EveRecord>>;
  current: string;
  onSelect: (id: string) => void;
  onShowAll: () => void;
}

/** Everything logged about one flow, in order of time. */
export function FlowRecords({ records, current, onSelect, onShowAll }: Props) {
  if (records.isPending) return <Loading rows={4} />;
  if (records.isError) {
    return (
      <Failed title="The flow can't be shown" error={records.error} onRetry={records.refetch} />
    );
  }
  const { items, total } = records.data;
  return (
    <>
      <ol className={classes.records} aria-label="Records of this flow">
        {items.map((record) => (
          <li key={eventId(record)}>
            <UnstyledButton
              aria-current={eventId(record) === current}
              onClick={() => onSelect(eventId(record))}
            >
              <span className="mono dimmed">
                {formatMilliseconds(textAt(record, "timestamp")).slice(11)}
              </span>
              <span className="mono">{textAt(record, "event_type")}</span>
              <span>{visible(summarise(record))}</span>
            </UnstyledButton>
          </li>
        ))}
      </ol>
      <div>
        <Button variant="default" onClick={onShowAll}>
          Show this flow in the table
        </Button>
        <Text size="xs" c="dimmed" mt={8}>
          Times are in UTC.{items.length < total && ` These are the first ${items.length} records.`}
        </Text>
      </div>
    </>
  );
}
