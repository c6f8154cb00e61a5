/** CodeMirror, set up for rules. It owns the text and reports each change. */
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import {
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { useEffect, useEffectEvent, useImperativeHandle, useRef, type Ref } from "react";
import type { RuleFault } from "../rule";
import { colouring } from "./colouring";
import { faultRange } from "./faultRange";
import classes from "./RuleEditor.module.css";

const EXAMPLE =
  'alert dns $HOME_NET any -> any any (msg:"Lookup of example.com"; dns.query; content:"example.com"; endswith; sid:1000001; rev:1;)';

export interface RuleEditorHandle {
  reveal: (fault: RuleFault) => void;
}

interface Props {
  ref: Ref<RuleEditorHandle>;
  initialText: string;
  /** The faults in the present text. While they aren't known, the last ones stay marked. */
  faults: RuleFault[] | undefined;
  onChange: (text: string) => void;
  onSubmit: () => void;
}

export function RuleEditor({ ref, initialText, faults, onChange, onSubmit }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const submit = useEffectEvent(() => {
    onSubmit();
    return true;
  });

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
        placeholder(EXAMPLE),
        keymap.of([{ key: "Mod-Enter", run: () => submit() }, ...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Rules to add" }),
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
    if (!view || !faults) return;
    const diagnostics = faults.map((fault) => ({
      ...faultRange(view.state.doc, fault),
      severity: "error" as const,
      message: fault.message,
    }));
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [faults]);

  useImperativeHandle(ref, () => ({
    reveal(fault) {
      const view = editor.current;
      if (!view) return;
      const { from, to } = faultRange(view.state.doc, fault);
      view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
      view.focus();
    },
  }));

  return <div ref={host} className={classes.editor} />;
}
