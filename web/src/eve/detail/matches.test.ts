import { expect, test } from "vitest";
import { matchesOf, spansIn } from "./matches";
import { hexRuns, textRuns } from "./payload";

const bytes = (text: string) => new TextEncoder().encode(text);
const logged = (text: string, ...ranges: unknown[]) =>
  matchesOf({ linsang: { matches: [{ buffer: "b", offset: 0, bytes: btoa(text), ranges }] } });

test("a match is marked in the payload only where its place is sure", () => {
  const payload = bytes("GET /a/../b HTTP/1.1\r\nGET");
  expect(spansIn(payload, logged("/a/../b", [3, 6]))).toEqual([[7, 10]]);
  expect(spansIn(payload, logged("/b?decoded", [0, 2]))).toEqual([]);
  expect(spansIn(payload, logged("GET", [0, 3]))).toEqual([]);
});

test("the same bytes are marked as text and as hex", () => {
  const marked = (runs: { text: string; marked: boolean }[]) =>
    runs.filter((run) => run.marked).map((run) => run.text);
  expect(marked(textRuns(bytes("a\r\nbcd"), [[3, 5]]))).toEqual(["bc"]);
  expect(marked(hexRuns(bytes("a\r\nbcd"), 8, [[3, 5]]))).toEqual(["62 63", "bc"]);
});

test("what is no match is passed over", () => {
  expect(matchesOf({ linsang: { matches: [null, 7, { bytes: "%" }] } })).toEqual([]);
  expect(logged("a", "x", [1])[0]?.spans).toEqual([]);
});
