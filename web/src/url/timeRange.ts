/** A time range as the URL spells it, and as the API takes it. */
import { useEffect, useMemo, useState } from "react";
import { parseTime } from "@/format/time";
import { text } from "./searchParams";

export interface Range {
  /** An instant, a time before now such as "now-24h", or "all". Without it, the page's default. */
  from?: string;
  /** Exclusive, so that zooming into a bar shows exactly what the bar counted. */
  to?: string;
}

export const ALL_TIME = "all";

const RELATIVE = /^now-(\d{1,4})([smhd])$/;
const MILLISECONDS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** How many milliseconds a time such as "now-24h" lies back. Undefined for any other time. */
export function lookBack(time: string | undefined): number | undefined {
  const [, amount, unit = ""] = RELATIVE.exec(time ?? "") ?? [];
  const milliseconds = MILLISECONDS[unit];
  return milliseconds && Number(amount) * milliseconds;
}

function instant(value: unknown): string | undefined {
  const time = parseTime(text(value) ?? "");
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

export function parseRange(search: Record<string, unknown>): Range {
  const from = text(search.from);
  return {
    from: from === ALL_TIME || lookBack(from) ? from : instant(from),
    to: instant(search.to),
  };
}

/** The range itself, or from `fallback` on if it has neither end. */
export function rangeOr({ from, to }: Range, fallback: string): Range {
  return from || to ? { from, to } : { from: fallback };
}

/** Absolute times for the API, whose `to` is inclusive, to the microsecond. */
export function resolveRange({ from, to }: Range, now: number): Range {
  const back = lookBack(from);
  return {
    from: back ? new Date(now - back).toISOString() : from === ALL_TIME ? undefined : from,
    to: to && new Date(parseTime(to) - 1).toISOString().replace("Z", "999Z"),
  };
}

/**
 * `resolveRange` with a result that is stable from one render to the next, as a query's key must be.
 * A relative range moves on every `refresh` milliseconds, if that is given.
 */
export function useResolvedRange({ from, to }: Range, refresh?: number): Range {
  const [now, setNow] = useState(Date.now);
  const [resolved, setResolved] = useState(from);
  if (resolved !== from) {
    setResolved(from);
    setNow(Date.now);
  }
  useEffect(() => {
    if (!refresh || !lookBack(from)) return;
    const timer = setInterval(() => setNow(Date.now), refresh);
    return () => clearInterval(timer);
  }, [from, refresh]);
  return useMemo(() => resolveRange({ from, to }, now), [from, to, now]);
}
