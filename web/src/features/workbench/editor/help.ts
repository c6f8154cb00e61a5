/** The engine's line of help for a keyword, and a variable's value, under the pointer. */
import type { EditorView, Tooltip } from "@codemirror/view";
import { tokenise } from "@/rule-text/tokens";
import type { Language } from "../api/getLanguage";
import classes from "./RuleEditor.module.css";

export type Keyword = Language["keywords"][number];

const KINDS: Record<string, string> = {
  buffer: "sticky buffer",
  buffers: "sticky buffer, of which there may be several",
  body: "sticky buffer, searched as it arrives",
  integer: "number",
};

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function card(title: string, kind: string | undefined, ...paragraphs: string[]): HTMLElement {
  const marked = (text: string) =>
    text.split("`").map((piece, at) => (at % 2 ? element("code", piece) : piece));
  const made = element(
    "div",
    element("header", element("code", title), kind ?? ""),
    ...paragraphs.map((paragraph) => element("p", ...marked(paragraph))),
  );
  made.className = classes.help ?? "";
  return made;
}

export function describe({ name, kind, help, other_names }: Keyword): HTMLElement {
  const others = other_names.map((other) => `\`${other}\``).join(", ");
  return card(name, KINDS[kind], help.replace(/\.?$/, "."), ...(others ? [`Also ${others}.`] : []));
}

export function helpAt(view: EditorView, position: number, language: Language): Tooltip | null {
  const line = view.state.doc.lineAt(position);
  const at = position - line.from;
  const token = tokenise(line.text).find(({ from, to }) => from <= at && at <= to);
  if (!token) return null;
  const word = line.text.slice(token.from, token.to);
  const keyword = language.keywords.find(
    ({ name, other_names, kind }) =>
      kind !== "protocol" && [name, ...other_names].includes(word.toLowerCase()),
  );
  const value = Object.entries(language.variables).find(([name]) => `$${name}` === word)?.[1];
  const dom =
    token.kind === "keyword"
      ? keyword && describe(keyword)
      : value !== undefined && card(word, "in the newest ruleset", `\`${value}\``);
  if (!dom) return null;
  return { pos: line.from + token.from, end: line.from + token.to, create: () => ({ dom }) };
}
