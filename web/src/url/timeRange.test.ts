import { expect, test } from "vitest";
import { parseRange, rangeOr, resolveRange } from "./timeRange";

const NOON = Date.parse("2019-05-15T12:00:00Z");

test("a relative range stays relative in the URL, and is resolved against the clock", () => {
  const range = parseRange({ from: "now-90m" });
  expect(range).toEqual({ from: "now-90m" });
  expect(resolveRange(range, NOON)).toEqual({ from: "2019-05-15T10:30:00.000Z" });
});

test.each(["now-1y", "now-0h", "yesterday", ""])("%s is no time, and is dropped", (from) => {
  expect(parseRange({ from })).toEqual({});
});

test("all of time overrides a page's default, and sets no bound", () => {
  expect(resolveRange(rangeOr(parseRange({ from: "all" }), "now-1h"), NOON)).toEqual({});
  expect(rangeOr({}, "now-1h")).toEqual({ from: "now-1h" });
});

test("a range stops short of its end", () => {
  expect(resolveRange({ to: "2019-05-15T09:00:00Z" }, NOON).to).toBe("2019-05-15T08:59:59.999999Z");
});
