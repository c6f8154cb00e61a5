import { counted } from "@/format/numbers";
import { Status } from "@/ui/Status";
import type { Suppression } from "./suppression";

const named = (sensors: string[]) =>
  sensors.length > 2 ? counted(sensors.length, "sensor") : sensors.join(" and ");

/** Whether the sensors do as it says. */
export function Confirmation({ suppression }: { suppression: Suppression }) {
  const { state, confirmed_by: confirmed, waiting_for: waiting } = suppression;
  if (state === "expired") return <Status tone="off">Expired</Status>;
  if (waiting.length > 0)
    return (
      <Status tone="waiting">
        {state === "lifted" ? "Lifted, waiting" : "Waiting"} for {named(waiting)}
      </Status>
    );
  if (state === "lifted") return <Status tone="off">Lifted</Status>;
  if (confirmed.length === 0) return <Status tone="waiting">No sensor yet</Status>;
  return <Status tone="good">Confirmed by {named(confirmed)}</Status>;
}
