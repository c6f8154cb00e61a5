import { Button } from "@mantine/core";
import { IconSearchOff, IconShieldCheck } from "@tabler/icons-react";
import { counted } from "@/format/numbers";
import { Empty } from "@/ui/States";
import { ALL_TIME } from "@/url/timeRange";
import type { EventType } from "@/eve/eventTypes";
import { ALL_TYPES, type ChangeView, type EventView } from "./view";

interface Props {
  type: EventType;
  live: boolean;
  view: EventView;
  /** How many events of any type match. */
  others: number;
  onChange: ChangeView;
}

/** Why the table is empty, and the ways out. */
export function NoEvents({ type, live, view, others, onChange }: Props) {
  const ranged = (view.from ?? ALL_TIME) !== ALL_TIME || view.to !== undefined;
  const narrowed = ranged || view.q !== undefined;
  const actions = (
    <>
      {others > 0 && (
        <Button variant="default" onClick={() => onChange({ type: ALL_TYPES })}>
          Show {counted(others, "other event")}
        </Button>
      )}
      {ranged && (
        <Button variant="default" onClick={() => onChange({ from: undefined, to: undefined })}>
          Search the whole time span
        </Button>
      )}
      {view.q && (
        <Button variant="default" onClick={() => onChange({ q: undefined })}>
          Clear the search
        </Button>
      )}
    </>
  );
  if (narrowed) {
    return (
      <Empty icon={IconSearchOff} title={`No ${type.plural} match`} actions={actions}>
        {others > 0 ? "Events of other types do." : "Nothing of any type does. Try a wider search."}
      </Empty>
    );
  }
  if (others > 0 && type.plural === "alerts") {
    return (
      <Empty icon={IconShieldCheck} title="No alerts" actions={actions}>
        No rule matched this traffic. If you expected one to, check that the rule is listed under
        Rules and that HOME_NET covers your hosts.
      </Empty>
    );
  }
  return (
    <Empty icon={IconSearchOff} title={`No ${type.plural}`} actions={actions}>
      {live && others === 0
        ? "No sensor has sent any yet. Add one under Settings, or upload a capture under Investigations."
        : "The engine logged none for this traffic."}
    </Empty>
  );
}
