/** Marks the conditions that held and the one that failed. An edit ends them, as they were of another text. */
import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView, type DecorationSet } from "@codemirror/view";
import { spanRange, type Span } from "./places";
import classes from "./RuleEditor.module.css";

export interface TraceMarks {
  failed_span: Span | null;
  passed_spans: Span[];
}

const FAILED = Decoration.mark({
  class: classes.failed,
  tagName: "mark",
  attributes: { title: "This stopped the rule" },
});
const HELD = Decoration.mark({ class: classes.held });

export const setTraceMarks = StateEffect.define<TraceMarks | undefined>();

function decorate(document: Text, marks: TraceMarks | undefined): DecorationSet {
  const mark = (look: Decoration, spans: Span[]) =>
    spans
      .map((span) => spanRange(document, span))
      .flatMap(({ from, to }) => (from < to ? [look.range(from, to)] : []));
  const failed = marks?.failed_span ? [marks.failed_span] : [];
  return Decoration.set([...mark(HELD, marks?.passed_spans ?? []), ...mark(FAILED, failed)], true);
}

export const traceMarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(present, { effects, docChanged, newDoc }) {
    const set = effects.find((effect) => effect.is(setTraceMarks));
    if (set) return decorate(newDoc, set.value);
    return docChanged ? Decoration.none : present;
  },
  provide: (field) => EditorView.outerDecorations.from(field),
});
