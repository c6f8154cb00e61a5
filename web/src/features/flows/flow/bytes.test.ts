import { expect, test } from "vitest";
import { asHexDump, asText } from "./bytes";

test("text keeps its lines, and any other byte is a dot", () => {
  expect(asText("a\r\n\tb\r\x1b\xff")).toBe("a\n\tb...");
});

test("a hex dump counts from its place in the stream, and its last line keeps the columns", () => {
  expect(asHexDump("0123456789abcdef\0A", 250).split("\n")).toEqual([
    "000000fa  30 31 32 33 34 35 36 37  38 39 61 62 63 64 65 66  0123456789abcdef",
    "0000010a  00 41                                             .A",
  ]);
});
