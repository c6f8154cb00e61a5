import { IconSend } from "@tabler/icons-react";
import { useInfiniteQuery } from "@tanstack/react-query";
import { formatSeconds } from "@/format/time";
import { PagedTable, type PlainColumn } from "@/ui/PagedTable";
import { Empty } from "@/ui/States";
import { Status } from "@/ui/Status";
import { deliveriesQuery, type Delivery } from "./api/listDeliveries";

const STATES = {
  pending: <Status tone="waiting">Waiting</Status>,
  delivered: <Status tone="good">Delivered</Status>,
  failed: <Status tone="bad">Failed</Status>,
};

const COLUMNS: PlainColumn<Delivery>[] = [
  { title: "Time (UTC)", width: 164, cell: ({ created_at: time }) => formatSeconds(time) },
  { title: "Channel", width: 150, cell: ({ channel_name: name }) => name },
  {
    title: "Message",
    cell: ({ title, error, next_attempt_at: next }) => (
      <>
        {title}
        {error && (
          <small data-failed>
            {error} {next && `Next attempt at ${formatSeconds(next).slice(11)} UTC.`}
          </small>
        )}
      </>
    ),
  },
  { title: "State", width: 110, cell: ({ state }) => STATES[state] },
  { title: "Attempts", width: 84, cell: ({ attempts }) => attempts },
];

export function Deliveries() {
  return (
    <PagedTable
      label="Deliveries"
      list={useInfiniteQuery(deliveriesQuery)}
      columns={COLUMNS}
      empty={
        <Empty icon={IconSend} title="Nothing has been sent yet">
          Each message is listed here, with what became of it. Test sends one now.
        </Empty>
      }
    />
  );
}
