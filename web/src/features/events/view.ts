/** What the explorer shows. All of it lives in the URL. */
import type { Selection } from "@/api/events/selection";
import { parseTime } from "@/format/time";
import { oneOf, text } from "@/url/searchParams";

export interface EventView {
  q?: string;
  /** An event type, or "all". */
  type?: string;
  from?: string;
  /** Exclusive, so that zooming into a bar shows exactly what the bar counted. */
  to?: string;
  order?: "asc" | "desc";
  /** The id of the event whose detail is open. */
  event?: string;
}

/** Merges a change into the view. `replace` keeps it out of the browser's history. */
export type ChangeView = (change: EventView, options?: { replace?: boolean }) => void;

export type { Selection };

/** The body of events that a view is over. */
export interface EventSource {
  /** Without one, live data. */
  investigation?: string;
  /** The event types that it holds. */
  types: string[];
  first: string | null;
  last: string | null;
  /** Its events are about to be replaced, and are read again once they have been. */
  changing: boolean;
}

export const ALL_TYPES = "all";

function instant(value: unknown): string | undefined {
  const time = parseTime(text(value) ?? "");
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

export function parseEventView(search: Record<string, unknown>): EventView {
  return {
    q: text(search.q),
    type: text(search.type),
    from: instant(search.from),
    to: instant(search.to),
    order: oneOf(search.order, ["asc", "desc"] as const),
    event: text(search.event),
  };
}

/** The view's query and range as the API takes them: its `to` is inclusive, to the microsecond. */
export function selectionOf({ q, from, to }: EventView, investigation?: string): Selection {
  const last = to && new Date(parseTime(to) - 1).toISOString().replace("Z", "999Z");
  return { investigation, q, from, to: last };
}
