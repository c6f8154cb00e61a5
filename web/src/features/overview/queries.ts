import { ENGINE_EVENT_SIDS } from "@/api/events/terms";

/** The same alerts as the inbox has. */
export const ALERTS = `event_type:alert -${ENGINE_EVENT_SIDS}`;
export const FLOWS = "event_type:flow";
