import { Fragment, type ReactNode } from "react";
import { visibleLines } from "@/format/wireText";
import { CodeBlock } from "@/ui/CodeBlock";
import { tokenise } from "./tokens";
import classes from "./tokens.module.css";

function coloured(line: string): ReactNode[] {
  let position = 0;
  const pieces = tokenise(line).flatMap(({ kind, from, to }) => {
    const before = line.slice(position, from);
    position = to;
    return [
      before,
      <span key={from} className={classes[kind]}>
        {line.slice(from, to)}
      </span>,
    ];
  });
  return [...pieces, line.slice(position)];
}

/** A rule, coloured, with a button that copies it unaltered. */
export function RuleText({ text }: { text: string }) {
  return (
    <CodeBlock label="rule" copy={text}>
      {visibleLines(text)
        .split("\n")
        .map((line, index) => (
          <Fragment key={index}>
            {index > 0 && "\n"}
            {coloured(line)}
          </Fragment>
        ))}
    </CodeBlock>
  );
}
