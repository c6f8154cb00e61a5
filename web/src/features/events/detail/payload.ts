/** An alert's payload, as text and as a hex dump. */

export function decodeBase64(encoded: string): Uint8Array | undefined {
  try {
    return Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
  } catch {
    return undefined;
  }
}

const printable = (byte: number) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : ".");

const hex = (value: number, digits: number) => value.toString(16).padStart(digits, "0");

/** ASCII with its lines and tabs, and a dot for every other byte. */
export function asText(bytes: Uint8Array): string {
  return Array.from(bytes, (byte, at) => {
    if (byte === 0x0d && bytes[at + 1] === 0x0a) return "";
    return byte === 0x0a || byte === 0x09 ? String.fromCharCode(byte) : printable(byte);
  }).join("");
}

export function asHexDump(bytes: Uint8Array, perLine: number): string {
  const lines = [];
  for (let offset = 0; offset < bytes.length; offset += perLine) {
    const line = [...bytes.subarray(offset, offset + perLine)];
    const digits = line.map((byte) => hex(byte, 2)).join(" ");
    lines.push(
      `${hex(offset, 4)}  ${digits.padEnd(perLine * 3 - 1)}  ${line.map(printable).join("")}`,
    );
  }
  return lines.join("\n");
}
