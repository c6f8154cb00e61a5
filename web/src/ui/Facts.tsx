import type { ReactNode } from "react";
import classes from "./Facts.module.css";

/** The line of names and values under a page's title. */
export function Facts({ children }: { children: ReactNode }) {
  return (
    <dl className={classes.facts} aria-label="Facts">
      {children}
    </dl>
  );
}

export function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
