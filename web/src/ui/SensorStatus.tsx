import type { Sensor } from "@/api/sensors";
import { Status } from "./Status";

const STATES = {
  starting: <Status tone="waiting">Starting</Status>,
  running: <Status tone="good">Running</Status>,
  degraded: <Status tone="warning">Degraded</Status>,
  down: <Status tone="bad">Down</Status>,
  silent: <Status tone="bad">Silent</Status>,
};

export function SensorStatus({ sensor }: { sensor: Sensor }) {
  return STATES[sensor.state];
}
