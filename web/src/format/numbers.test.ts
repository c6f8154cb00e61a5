import { expect, test } from "vitest";
import { counted, formatBytes, formatShare } from "./numbers";

test.each([
  [0, "0 B"],
  [999, "999 B"],
  [1000, "1.0 kB"],
  [99_960, "100 kB"],
  [999_700, "1.0 MB"],
  [52_400_000_000, "52.4 GB"],
])("%d bytes read as %s", (bytes, text) => {
  expect(formatBytes(bytes)).toBe(text);
});

test("a count agrees with its noun", () => {
  expect([counted(1, "rule"), counted(38_000, "rule"), counted(0, "match", "matches")]).toEqual([
    "1 rule",
    "38,000 rules",
    "0 matches",
  ]);
});

test("work that is nearly done is not shown as done", () => {
  expect([formatShare(0.999), formatShare(1)]).toEqual(["99%", "100%"]);
});
