import type { ReactNode } from "react";
import classes from "./Properties.module.css";

/** Names and values in two columns. */
export function Properties({ children }: { children: ReactNode }) {
  return <dl className={classes.properties}>{children}</dl>;
}

export function Property({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}
