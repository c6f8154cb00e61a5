import { UnstyledButton } from "@mantine/core";
import { formatMilliseconds } from "@/format/time";
import { visible } from "@/format/wireText";
import { summarise } from "../eventTypes";
import { eventId, textAt, type EveRecord } from "../record";
import classes from "./RecordList.module.css";

interface Props {
  label: string;
  records: EveRecord[];
  current: string;
  describe?: (record: EveRecord) => string;
  onSelect: (record: EveRecord) => void;
}

/** A few related records, a line each. */
export function RecordList({ label, records, current, describe = summarise, onSelect }: Props) {
  const timeOf = (record: EveRecord) => formatMilliseconds(textAt(record, "timestamp"));
  const oneDay = new Set(records.map((record) => timeOf(record).slice(0, 10))).size === 1;
  return (
    <ol className={classes.records} aria-label={label}>
      {records.map((record) => (
        <li key={eventId(record)}>
          <UnstyledButton
            aria-current={eventId(record) === current}
            onClick={() => onSelect(record)}
          >
            <span className="mono dimmed">{timeOf(record).slice(oneDay ? 11 : 0)}</span>
            <span className="mono">{visible(textAt(record, "event_type"))}</span>
            <span>{visible(describe(record))}</span>
          </UnstyledButton>
        </li>
      ))}
    </ol>
  );
}
