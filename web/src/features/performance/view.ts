/** What the performance page shows. All of it lives in the URL. */
import { text } from "@/url/searchParams";
import { parseRange, type Range } from "@/url/timeRange";

export interface PerformanceView extends Range {
  sensor?: string;
  /** One of the sensor's, which the charts are then about. */
  worker?: string;
}

export function parsePerformanceView(search: Record<string, unknown>): PerformanceView {
  return { sensor: text(search.sensor), worker: text(search.worker), ...parseRange(search) };
}
