import { Button } from "@mantine/core";
import { IconArchive, IconFlag, IconInbox, IconSearchOff } from "@tabler/icons-react";
import { Empty } from "@/ui/States";
import { rangeOf } from "@/url/scope";
import { ALL_TIME } from "@/url/timeRange";
import type { ChangeView, InboxView } from "./view";

const EMPTY = {
  inbox: {
    icon: IconInbox,
    title: "The inbox is clear",
    text: "No alert of this period is waiting. New ones appear here as they arrive.",
  },
  escalated: {
    icon: IconFlag,
    title: "Nothing is escalated",
    text: "An escalated group stays here, with a copy of its evidence, until it is resolved.",
  },
  archived: {
    icon: IconArchive,
    title: "Nothing is archived",
    text: "No alert of this period has been archived.",
  },
};

export function NoAlerts({ view, onChange }: { view: InboxView; onChange: ChangeView }) {
  const range = rangeOf(view);
  const ranged = view.state !== "escalated" && (range.from !== ALL_TIME || !!range.to);
  const { icon, title, text } = view.q
    ? { icon: IconSearchOff, title: "No alerts match", text: "None in this tab does." }
    : EMPTY[view.state ?? "inbox"];
  const actions = (
    <>
      {view.q && (
        <Button variant="default" onClick={() => onChange({ q: undefined })}>
          Clear the search
        </Button>
      )}
      {ranged && (
        <Button variant="default" onClick={() => onChange({ from: ALL_TIME, to: undefined })}>
          Show all time
        </Button>
      )}
    </>
  );
  return (
    <Empty icon={icon} title={title} actions={actions}>
      {text}
    </Empty>
  );
}
