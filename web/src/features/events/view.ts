/** What the explorer shows. All of it lives in the URL. */
import type { Selection } from "@/api/events/selection";
import { oneOf, text } from "@/url/searchParams";
import { parseRange, type Range } from "@/url/timeRange";

export interface EventView extends Range {
  q?: string;
  /** An event type, or "all". */
  type?: string;
  /** Fields to show in place of the usual columns, with commas between. */
  columns?: string;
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

export function parseEventView(search: Record<string, unknown>): EventView {
  return {
    q: text(search.q),
    type: text(search.type),
    ...parseRange(search),
    columns: text(search.columns),
    order: oneOf(search.order, ["asc", "desc"] as const),
    event: text(search.event),
  };
}

export function columnsOf({ columns }: EventView): string[] {
  return [...new Set(columns?.split(",").filter(Boolean))];
}
