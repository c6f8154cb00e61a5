import { expect, test } from "vitest";
import { snap, stack } from "./stacks";

const histogram = {
  start: "1970-01-01T00:00:10Z",
  end: "1970-01-01T00:00:16Z",
  interval_seconds: 2,
  series: [
    { value: 4, counts: [1, 0, 0] },
    { value: 1, counts: [2, 0, 1] },
    { value: 2, counts: [0, 0, 0] },
    { value: null, counts: [0, 0, 5] },
  ],
};

test("severities stack from the gravest up, and all past low are one layer", () => {
  expect(stack(histogram).layers).toMatchObject([
    { name: "High", counts: [2, 0, 1], tops: [2, 0, 1] },
    { name: "Info", counts: [1, 0, 5], tops: [3, 0, 6] },
  ]);
});

test("other events are one layer", () => {
  expect(stack(histogram, "DNS").layers).toMatchObject([{ name: "DNS", tops: [3, 0, 6] }]);
});

test("a brush takes whole bars, and never more than the chart", () => {
  const stacks = stack(histogram);
  expect(snap(stacks, 12_500, 12_600)).toEqual([12_000, 14_000]);
  expect(snap(stacks, 0, 99_000)).toEqual([10_000, 16_000]);
});
