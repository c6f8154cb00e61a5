import { IconSearchOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { eventQuery } from "@/api/events/getEvent";
import { RecordDetail, RecordHeading } from "@/eve/detail/RecordDetail";
import { eventId, type EveRecord } from "@/eve/record";
import { SidePanel } from "@/ui/SidePanel";
import { Empty, Failed, Loading } from "@/ui/States";
import { ALL_TYPES, type ChangeView } from "./view";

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
      heading={record && <RecordHeading record={record} investigation={investigation} />}
      onClose={() => onChange({ event: undefined })}
    >
      {record ? (
        <RecordDetail
          investigation={investigation}
          record={record}
          onSelect={(picked) => onChange({ event: eventId(picked) })}
          onShowFlow={(q) => onChange({ q, type: ALL_TYPES, from: undefined, to: undefined })}
        />
      ) : fetched.isError ? (
        <Failed title="The event can't be shown" error={fetched.error} onRetry={fetched.refetch} />
      ) : fetched.isPending ? (
        <Loading />
      ) : (
        <Empty icon={IconSearchOff} title="No such event">
          {investigation
            ? "The link may be from an earlier analysis of this capture."
            : "Retention may have removed it."}{" "}
          Pick an event in the table.
        </Empty>
      )}
    </SidePanel>
  );
}
