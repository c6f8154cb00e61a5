/** Colours the rules that are in view, however long the document. */
import { RangeSetBuilder } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { tokenise } from "@/rule-text/tokens";
import classes from "@/rule-text/tokens.module.css";

export const colouring = EditorView.decorations.of(({ state, viewport }) => {
  const marks = new RangeSetBuilder<Decoration>();
  for (let position = viewport.from; position <= viewport.to;) {
    const line = state.doc.lineAt(position);
    for (const { kind, from, to } of tokenise(line.text)) {
      marks.add(line.from + from, line.from + to, Decoration.mark({ class: classes[kind] }));
    }
    position = line.to + 1;
  }
  return marks.finish();
});
