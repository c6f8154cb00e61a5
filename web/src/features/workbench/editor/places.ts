/** The server's lines and columns, which count characters from 1, as positions in the editor. */
import type { Text } from "@codemirror/state";
import type { Schemas } from "@/api/client";
import { splitAtColumn } from "@/format/columns";

export type Span = Schemas["TextSpan"];

export interface Place {
  line: number;
  column: number;
}

function split(document: Text, { line, column }: Place) {
  const { from, text } = document.line(Math.min(Math.max(line, 1), document.lines));
  const { before, word } = splitAtColumn(text, column);
  return { from: from + before.length, word };
}

/** The word that a fault points at. */
export function wordRange(document: Text, place: Place) {
  const { from, word } = split(document, place);
  return { from, to: from + word.length };
}

export function spanRange(document: Text, span: Span) {
  const end = { line: span.end_line, column: span.end_column };
  return { from: split(document, span).from, to: split(document, end).from };
}

/** So many characters from a place on. They may run over the end of its line. */
export function runRange(document: Text, place: Place, length: number) {
  const { from } = split(document, place);
  const run = Array.from(document.sliceString(from, from + 2 * length)).slice(0, length);
  return { from, to: from + run.join("").length };
}
