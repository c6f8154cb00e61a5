import classes from "./Marked.module.css";
import type { Run } from "./payload";

export function Marked({ runs }: { runs: Run[] }) {
  return runs.map(({ text, marked }, index) =>
    marked ? (
      <mark key={index} className={classes.mark}>
        {text}
      </mark>
    ) : (
      text
    ),
  );
}
