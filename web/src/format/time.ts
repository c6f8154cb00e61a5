/** Instants and durations. The console shows every time in UTC, and says so. */

const SECOND = 1000;
const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
] as const;

/**
 * Milliseconds since 1970, or NaN. EVE writes its zone as +0000, which `Date` needn't accept, and
 * `Date` would take a time without a zone as local.
 */
export function parseTime(text: string): number {
  return Date.parse(text.replace(/(T[\d:.]+[+-]\d\d)(\d\d)$/, "$1:$2").replace(/T[\d:.]+$/, "$&Z"));
}

function parts(time: number | string, length: number): string {
  const date = new Date(typeof time === "string" ? parseTime(time) : time);
  if (Number.isNaN(date.getTime())) return String(time);
  return date.toISOString().slice(0, length).replace("T", " ");
}

/** "2019-05-15 08:11:18", in UTC. The caller names the zone. */
export const formatSeconds = (time: number | string): string => parts(time, 19);

/** "2019-05-15 08:11:18.955", in UTC. The caller names the zone. */
export const formatMilliseconds = (time: number | string): string => parts(time, 23);

/** Both ends with the zone, the date once if they share it, and milliseconds if it is short. */
export function formatSpan(from: number, to: number): string {
  const format = to - from < 10 * SECOND ? formatMilliseconds : formatSeconds;
  const [start, end] = [format(from), format(to)];
  return `${start} – ${start.slice(0, 10) === end.slice(0, 10) ? end.slice(11) : end} UTC`;
}

/** The two largest units: "250 ms", "4.5 s", "3 min 20 s", "2 d 4 h". */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < SECOND) return `${Number(milliseconds.toPrecision(3))} ms`;
  if (milliseconds < 10 * SECOND) return `${Number((milliseconds / SECOND).toFixed(1))} s`;
  let rest = Math.round(milliseconds / SECOND);
  const amounts = UNITS.map(([unit, seconds]) => {
    const amount = Math.floor(rest / seconds);
    rest %= seconds;
    return { amount, unit };
  });
  const first = amounts.findIndex(({ amount }) => amount > 0);
  return amounts
    .slice(first, first + 2)
    .filter(({ amount }) => amount > 0)
    .map(({ amount, unit }) => `${amount} ${unit}`)
    .join(" ");
}

/** "2019-05-15 08:11", in UTC. The caller names the zone. */
export const formatMinutes = (time: number | string): string => parts(time, 16);
