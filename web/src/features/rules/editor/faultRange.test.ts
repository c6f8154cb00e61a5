import { Text } from "@codemirror/state";
import { expect, test } from "vitest";
import { faultRange } from "./faultRange";

const document = Text.of(["# first", 'alert (contnet:"a";)']);

test("a fault marks the word at its line and column", () => {
  const { from, to } = faultRange(document, { line: 2, column: 8 });
  expect(document.sliceString(from, to)).toBe("contnet");
});

test("a fault beyond the text stays inside it", () => {
  const end = document.length;
  expect(faultRange(document, { line: 9, column: 99 })).toEqual({ from: end, to: end });
});
