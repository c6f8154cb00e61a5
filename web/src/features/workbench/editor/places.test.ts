import { Text } from "@codemirror/state";
import { expect, test } from "vitest";
import { runRange, spanRange, wordRange } from "./places";

const document = Text.of(["# first", 'alert (msg:"🦊"; contnet:“🦊”;', "  depth:3;)"]);
const cut = ({ from, to }: { from: number; to: number }) => document.sliceString(from, to);

test("columns and lengths count characters, not UTF-16 units", () => {
  expect(cut(wordRange(document, { line: 2, column: 17 }))).toBe("contnet");
  expect(cut(runRange(document, { line: 2, column: 25 }, 3))).toBe("“🦊”");
  const span = { line: 2, column: 25, end_line: 3, end_column: 10 };
  expect(cut(spanRange(document, span))).toBe("“🦊”;\n  depth:3");
});

test("a fault beyond the text stays inside it", () => {
  const end = document.length;
  expect(wordRange(document, { line: 9, column: 99 })).toEqual({ from: end, to: end });
});
