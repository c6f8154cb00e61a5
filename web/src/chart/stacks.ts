/** A histogram from the API, as the layers of a stacked bar chart. */
import { parseTime } from "@/format/time";
import type { Histogram } from "@/api/events/getHistogram";
import { SEVERITIES, severity } from "@/severity/severity";

export interface Layer {
  name: string;
  /** A CSS custom property. */
  colour: string;
  counts: number[];
  /** The height of this layer and all below it. */
  tops: number[];
}

export interface Stacks {
  /** Milliseconds since 1970. */
  start: number;
  end: number;
  interval: number;
  /** From the bottom up. */
  layers: Layer[];
}

const add = (left: number[], right: number[]) => right.map((count, at) => count + (left[at] ?? 0));

/** Without `whole`, the series are severities, and the gravest lies on the axis. */
export function stack(histogram: Histogram, whole?: string): Stacks {
  const groups = whole
    ? [{ name: whole, colour: "--series-neutral", series: histogram.series }]
    : SEVERITIES.map((grade) => ({
        ...grade,
        series: histogram.series.filter(({ value }) => severity(value) === grade),
      }));
  const layers: Layer[] = [];
  for (const { name, colour, series } of groups) {
    const counts = series.map((one) => one.counts).reduce(add, []);
    if (!counts.some((count) => count > 0)) continue;
    layers.push({ name, colour, counts, tops: add(layers.at(-1)?.tops ?? [], counts) });
  }
  const start = parseTime(histogram.start);
  const interval = histogram.interval_seconds * 1000;
  return { start, end: start + interval * (layers[0]?.counts.length ?? 0), interval, layers };
}

/** The whole buckets that a brush from `from` to `to` touches. */
export function snap({ start, end, interval }: Stacks, from: number, to: number): [number, number] {
  const first = Math.floor((Math.max(from, start) - start) / interval);
  const last = Math.ceil((Math.min(to, end) - start) / interval);
  return [start + first * interval, start + Math.max(last, first + 1) * interval];
}
