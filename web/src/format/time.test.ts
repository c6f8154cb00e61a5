import { expect, test } from "vitest";
import { formatDuration, formatMilliseconds, formatSpan, parseTime } from "./time";

test.each([
  "2019-05-15T08:11:18.955582+0000",
  "2019-05-15T10:11:18.955582+0200",
  "2019-05-15T02:41:18.955-05:30",
  "2019-05-15T08:11:18.955Z",
])("%s is shown in UTC", (text) => {
  expect(formatMilliseconds(text)).toBe("2019-05-15 08:11:18.955");
});

test("a time that names no zone is in UTC, as the API takes it", () => {
  expect(parseTime("2019-05-15T08:11:18")).toBe(Date.UTC(2019, 4, 15, 8, 11, 18));
});

test("text that is no time is shown as it is", () => {
  expect(formatMilliseconds("soon")).toBe("soon");
});

test("a span names its date once, unless it crosses midnight", () => {
  const start = parseTime("2019-05-15T23:00:00Z");
  expect(formatSpan(start, start + 60_000)).toBe("2019-05-15 23:00:00 – 23:01:00 UTC");
  expect(formatSpan(start, start + 250)).toBe("2019-05-15 23:00:00.000 – 23:00:00.250 UTC");
  expect(formatSpan(start, start + 7_200_000)).toBe(
    "2019-05-15 23:00:00 – 2019-05-16 01:00:00 UTC",
  );
});

test.each([
  [0, "0 ms"],
  [250, "250 ms"],
  [4500, "4.5 s"],
  [59_700, "1 min"],
  [200_000, "3 min 20 s"],
  [3_605_000, "1 h"],
  [187_200_000, "2 d 4 h"],
])("%d ms read as %s", (milliseconds, text) => {
  expect(formatDuration(milliseconds)).toBe(text);
});
