/** Payload as text and as a hex dump. */

const PER_LINE = 16;

const hex = (value: number, digits: number) => value.toString(16).padStart(digits, "0");

/** `bytes` has a character for each byte, as `atob` gives it. Lines and tabs are kept. */
export function asText(bytes: string): string {
  return bytes.replaceAll("\r\n", "\n").replace(/[^\n\t -~]/g, ".");
}

/** `offset` is that of the first byte in its stream. */
export function asHexDump(bytes: string, offset: number): string {
  const lines = [];
  for (let at = 0; at < bytes.length; at += PER_LINE) {
    const line = bytes.slice(at, at + PER_LINE);
    const digits = Array.from(line, (byte) => hex(byte.charCodeAt(0), 2));
    const halves = `${digits.slice(0, 8).join(" ")}  ${digits.slice(8).join(" ")}`;
    lines.push(
      `${hex(offset + at, 8)}  ${halves.padEnd(PER_LINE * 3)}  ${line.replace(/[^ -~]/g, ".")}`,
    );
  }
  return lines.join("\n");
}
