/** The API's figures as stretches of time, each with a value for every line of a chart. */
import type { Schemas } from "@/api/client";
import { parseTime } from "@/format/time";

export interface Span {
  /** Milliseconds since 1970. */
  start: number;
  end: number;
  values: number[];
}

type Ledger = Schemas["LedgerPeriod"];
type Choose<From> = (from: From) => number[] | undefined;

const MINUTE = 60_000;

export function ofMoments(moments: Schemas["Moment"][], pick: Choose<Schemas["Moment"]>): Span[] {
  return moments.flatMap((moment) => {
    const values = pick(moment);
    return values ? [{ start: parseTime(moment.start), end: parseTime(moment.end), values }] : [];
  });
}

/** Adds up the sensors. A step without a `scale` is left out. */
function summed(
  ledger: Ledger,
  pick: Choose<Schemas["Figures"]>,
  scale: (start: number, end: number, silentMinutes: number) => number | undefined,
): Span[] {
  const spans = new Map<number, Span>();
  for (const step of ledger.sensors.flatMap(({ steps }) => steps)) {
    const start = parseTime(step.start);
    const end = start + ledger.step_seconds * 1000;
    const [values, factor] = [
      step.figures && pick(step.figures),
      scale(start, end, step.silent_minutes),
    ];
    if (!values || !factor) continue;
    const others = spans.get(start)?.values ?? [];
    spans.set(start, {
      start,
      end,
      values: values.map((value, at) => value * factor + (others[at] ?? 0)),
    });
  }
  return [...spans.values()].sort((left, right) => left.start - right.start);
}

/** The count in each of the ledger's steps. */
export const countsOf = (ledger: Ledger, pick: Choose<Schemas["Figures"]>): Span[] =>
  summed(ledger, pick, () => 1);

/** Numbers a second, over the minutes that are known. A step that has only begun would read low. */
export function ratesOf(ledger: Ledger, now: number, pick: Choose<Schemas["Figures"]>): Span[] {
  const [first, last] = [parseTime(ledger.start), Math.min(parseTime(ledger.end), now)];
  return summed(ledger, pick, (start, end, silentMinutes) => {
    const known = Math.min(end, last) - Math.max(start, first) - silentMinutes * MINUTE;
    return known >= (end > now ? 2 * MINUTE : MINUTE) ? 1000 / known : undefined;
  });
}

export function ofBacklog(
  { interval, samples }: Schemas["BacklogHistory"],
  pick: (sample: Schemas["BacklogSample"]) => number,
): Span[] {
  return (samples ?? []).map((sample, at, all) => {
    const start = parseTime(sample.time);
    const next = parseTime(all[at + 1]?.time ?? "");
    const end = next - start <= 3000 * interval ? next : start + 1000 * interval;
    return { start, end, values: [pick(sample)] };
  });
}

/** The fine spans, and the coarse ones for the time before them. */
export function refined(coarse: Span[], fine: Span[]): Span[] {
  const seam = fine[0]?.start ?? Infinity;
  const earlier = coarse.filter(({ start }) => start < seam);
  return [...earlier.map((span) => ({ ...span, end: Math.min(span.end, seam) })), ...fine];
}

/** Times and lines for uPlot: level within each span, and null wherever two spans do not meet. */
export function outline(spans: Span[], lines: number): [number[], ...(number | null)[][]] {
  const corners = spans.flatMap(({ start, end, values }, at) => {
    const level = [start, end].map((time) => ({ time, values }));
    const gap = (spans[at + 1]?.start ?? end) > end;
    return gap ? [...level, { time: end, values: [] }] : level;
  });
  return [
    corners.map(({ time }) => time),
    ...Array.from({ length: lines }, (_, line) =>
      corners.map(({ values }) => values[line] ?? null),
    ),
  ];
}
