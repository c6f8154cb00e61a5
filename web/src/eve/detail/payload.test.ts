import { expect, test } from "vitest";
import { decodeBase64, hexRuns, joined, textRuns } from "./payload";

const asText = (bytes: Uint8Array) => joined(textRuns(bytes));
const asHexDump = (bytes: Uint8Array, perLine: number) => joined(hexRuns(bytes, perLine));

const bytes = Uint8Array.from([0x47, 0x45, 0x54, 0x0d, 0x0a, 0x00, 0xff, 0x0d, 0x41]);

test("a payload decodes to its bytes, and damaged base64 to nothing", () => {
  expect(decodeBase64("R0VUDQoA/w1B")).toEqual(bytes);
  expect(decodeBase64("not base64!")).toBeUndefined();
});

test("as text, lines are kept and other unprintable bytes are dots", () => {
  expect(asText(bytes)).toBe("GET\n...A");
});

test("a hex dump's short last line stays aligned", () => {
  expect(asHexDump(bytes, 4).split("\n")).toEqual([
    "0000  47 45 54 0d  GET.",
    "0004  0a 00 ff 0d  ....",
    "0008  41           A",
  ]);
});
