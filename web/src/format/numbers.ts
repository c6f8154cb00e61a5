/** Numbers as people read them, each with its unit. */

const grouped = new Intl.NumberFormat("en-US");
const compact = new Intl.NumberFormat("en-US", { notation: "compact" });
const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB"];

export const formatCount = (count: number): string => grouped.format(count);

export const formatCompact = (count: number): string => compact.format(count);

/** "1 rule", "38,000 rules". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function formatBytes(bytes: number): string {
  let value = bytes;
  let unit = 0;
  while (value >= 999.5 && unit < BYTE_UNITS.length - 1) {
    value /= 1000;
    unit += 1;
  }
  return `${value.toFixed(unit > 0 && value < 99.95 ? 1 : 0)} ${BYTE_UNITS[unit] ?? ""}`;
}

/** A share from 0 to 1 as a percentage, which reaches 100% only when all is done. */
export const formatShare = (share: number): string => `${Math.floor(share * 100)}%`;
