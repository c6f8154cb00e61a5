import { visible } from "@/format/wireText";
import classes from "./Workbench.module.css";

/** The server's words, in which code stands between backticks. */
export function Sentence({ children }: { children: string }) {
  return visible(children)
    .split("`")
    .map((piece, at) =>
      at % 2 ? (
        <code key={at} className={classes.code}>
          {piece}
        </code>
      ) : (
        piece
      ),
    );
}
