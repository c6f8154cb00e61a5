import type { Text } from "@codemirror/state";
import { splitAtColumn } from "@/format/columns";

/** The part of the document that a fault points at. */
export function faultRange(document: Text, fault: { line: number; column: number }) {
  const line = document.line(Math.min(Math.max(fault.line, 1), document.lines));
  const { before, word } = splitAtColumn(line.text, fault.column);
  const from = line.from + before.length;
  return { from, to: from + word.length };
}
