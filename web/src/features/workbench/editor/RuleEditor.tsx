/** CodeMirror, set up for rules. It owns the text and reports each change. */
import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import type { CompletionContext } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { lintGutter, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { Prec, type ChangeSpec, type Text } from "@codemirror/state";
import {
  EditorView,
  highlightSpecialChars,
  hoverTooltip,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { useEffect, useEffectEvent, useImperativeHandle, useRef, type Ref } from "react";
import type { Language } from "../api/getLanguage";
import type { Validation } from "../api/validateRules";
import { colouring } from "./colouring";
import { complete } from "./completion";
import { helpAt } from "./help";
import { runRange, spanRange, wordRange, type Place } from "./places";
import classes from "./RuleEditor.module.css";
import { setTraceMarks, traceMarks, type TraceMarks } from "./traceMarks";

const INVITATION = "Write or paste a rule. Ctrl+Space lists the words that may follow.";

export interface RuleEditorHandle {
  reveal: (place: Place) => void;
  /** One step, which Ctrl+Z takes back. */
  edit: (changes: (document: Text) => ChangeSpec) => void;
}

interface Props {
  ref: Ref<RuleEditorHandle>;
  initialText: string;
  language: Language | undefined;
  /** Of the present text. While it isn't known, the last faults stay marked. */
  validation: Validation | undefined;
  trace: TraceMarks | undefined;
  onChange: (text: string) => void;
  onSubmit: () => void;
}

function diagnostics(document: Text, { errors, warnings }: Validation): Diagnostic[] {
  const refusals = errors.map((fault): Diagnostic => {
    const { fix, message } = fault;
    if (!fix) return { ...wordRange(document, fault), severity: "error", message };
    const apply = (view: EditorView, from: number, to: number) =>
      view.dispatch({ changes: { from, to, insert: fix.text } });
    const range = runRange(document, fault, fix.length);
    return { ...range, severity: "error", message, actions: [{ name: "Fix it", apply }] };
  });
  const doubts = warnings.map((warning): Diagnostic => ({
    ...wordRange(document, warning),
    severity: "warning",
    message: warning.message,
  }));
  return [...refusals, ...doubts];
}

export function RuleEditor(props: Props) {
  const { ref, initialText, language, validation, trace, onChange, onSubmit } = props;
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const submit = useEffectEvent(() => {
    onSubmit();
    return true;
  });
  const offer = useEffectEvent((context: CompletionContext) =>
    language ? complete(context, language) : null,
  );
  const help = useEffectEvent((view: EditorView, position: number) =>
    language ? helpAt(view, position, language) : null,
  );

  useEffect(() => {
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: initialText,
      extensions: [
        lineNumbers(),
        lintGutter(),
        history(),
        highlightSpecialChars(),
        colouring,
        traceMarks,
        autocompletion({ override: [(context) => offer(context)], icons: false }),
        hoverTooltip((hovered, position) => help(hovered, position), { hideOnChange: true }),
        placeholder(INVITATION),
        Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => submit() }])),
        keymap.of([{ key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Rule text" }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) changed(state.doc.toString());
        }),
      ],
    });
    editor.current = view;
    view.focus();
    return () => view.destroy();
  }, [initialText]);

  useEffect(() => {
    const view = editor.current;
    if (view && validation)
      view.dispatch(setDiagnostics(view.state, diagnostics(view.state.doc, validation)));
  }, [validation]);

  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    view.dispatch({ effects: setTraceMarks.of(trace) });
    // Not while it is being typed in.
    if (trace?.failed_span && !view.hasFocus) {
      const { from } = spanRange(view.state.doc, trace.failed_span);
      view.dispatch({ effects: EditorView.scrollIntoView(from) });
    }
  }, [trace]);

  useImperativeHandle(ref, () => ({
    reveal(place) {
      const view = editor.current;
      if (!view) return;
      const { from, to } = wordRange(view.state.doc, place);
      view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
      view.focus();
    },
    edit(changes) {
      const view = editor.current;
      view?.dispatch({ changes: changes(view.state.doc), annotations: isolateHistory.of("full") });
      view?.focus();
    },
  }));

  return <div ref={host} className={classes.editor} />;
}

/** What the marks of a trace mean. */
export function TraceLegend() {
  return (
    <span className={classes.legend} title="What is not marked was not reached, or is no test.">
      <span className={classes.held}>held</span> <span className={classes.failed}>stopped it</span>
    </span>
  );
}
