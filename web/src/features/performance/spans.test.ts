import { expect, test } from "vitest";
import type { Schemas } from "@/api/client";
import { outline, ratesOf, refined } from "./spans";

const MINUTE = 60_000;
const at = (minute: number) => new Date(minute * MINUTE).toISOString();

/** Each sensor is its packets in steps of five minutes, with how many of those it was silent. */
function ledger(...sensors: [number | null, number][][]) {
  return {
    start: at(0),
    end: at(15),
    step_seconds: 300,
    sensors: sensors.map((steps) => ({
      steps: steps.map(([seen, silent], step) => ({
        start: at(5 * step),
        figures: seen === null ? null : { packets: { seen } },
        silent_minutes: silent,
      })),
    })),
  } as Schemas["LedgerPeriod"];
}

const rates = (period: Schemas["LedgerPeriod"], now: number) =>
  ratesOf(period, now * MINUTE, ({ packets }) => [packets.seen]).map(({ values }) =>
    Math.round(values[0] ?? NaN),
  );

test("sensors add up, each at its rate over the minutes that it reported", () => {
  expect(rates(ledger([[3000, 0]], [[600, 4]]), 20)).toEqual([20]);
});

test("a step that nothing is known of, or that has only begun, has no rate", () => {
  expect(
    rates(
      ledger([
        [3000, 0],
        [null, 5],
        [100, 0],
      ]),
      10.5,
    ),
  ).toEqual([10]);
});

test("a line breaks where spans do not meet, and a zero is no break", () => {
  const spans = [
    { start: 0, end: 1, values: [5] },
    { start: 1, end: 2, values: [0] },
    { start: 4, end: 5, values: [7] },
  ];
  expect(outline(spans, 1)).toEqual([
    [0, 1, 1, 2, 2, 4, 5],
    [5, 5, 0, 0, null, 7, 7],
  ]);
});

test("fine spans take over from coarse ones without overlap", () => {
  const coarse = [0, 60, 120].map((start) => ({ start, end: start + 60, values: [1] }));
  const joined = refined(coarse, [{ start: 70, end: 75, values: [2] }]);
  expect(joined.map(({ start, end }) => `${start}-${end}`)).toEqual(["0-60", "60-70", "70-75"]);
});
