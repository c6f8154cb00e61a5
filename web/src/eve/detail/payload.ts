/** An alert's payload, as text and as a hex dump, with some of its bytes marked. */

/** From the first byte to just after the last. */
export type Span = [number, number];

export interface Run {
  text: string;
  marked: boolean;
}

export function decodeBase64(encoded: string): Uint8Array | undefined {
  try {
    return Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
  } catch {
    return undefined;
  }
}

const printable = (byte: number) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : ".");

const hex = (value: number, digits: number) => value.toString(16).padStart(digits, "0");

const covers = (spans: Span[], at: number) => spans.some(([start, end]) => start <= at && at < end);

function extend(runs: Run[], text: string, marked: boolean): void {
  const last = runs.at(-1);
  if (last?.marked === marked) last.text += text;
  else runs.push({ text, marked });
}

export const joined = (runs: Run[]): string => runs.map(({ text }) => text).join("");

/** ASCII with its lines and tabs, and a dot for every other byte. */
export function textRuns(bytes: Uint8Array, spans: Span[] = []): Run[] {
  const runs: Run[] = [];
  bytes.forEach((byte, at) => {
    if (byte === 0x0d && bytes[at + 1] === 0x0a) return;
    const text = byte === 0x0a || byte === 0x09 ? String.fromCharCode(byte) : printable(byte);
    extend(runs, text, covers(spans, at));
  });
  return runs;
}

export function hexRuns(bytes: Uint8Array, perLine: number, spans: Span[] = []): Run[] {
  const runs: Run[] = [];
  for (let offset = 0; offset < bytes.length; offset += perLine) {
    const line = bytes.subarray(offset, offset + perLine);
    const marked = (at: number) => at >= 0 && covers(spans, offset + at);
    extend(runs, `${offset > 0 ? "\n" : ""}${hex(offset, 4)} `, false);
    line.forEach((byte, at) => {
      extend(runs, " ", marked(at - 1) && marked(at));
      extend(runs, hex(byte, 2), marked(at));
    });
    extend(runs, " ".repeat(3 * (perLine - line.length) + 2), false);
    line.forEach((byte, at) => extend(runs, printable(byte), marked(at)));
  }
  return runs;
}
