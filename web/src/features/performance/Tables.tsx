/** What the page's tables share. */
import type { ReactNode } from "react";
import figures from "@/ui/Figures.module.css";
import classes from "./Performance.module.css";

export function Table({ head, children }: { head: ReactNode; children: ReactNode }) {
  return (
    <table className={`${figures.figures} ${classes.table}`}>
      <thead>
        <tr>{head}</tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

const TIGHT = 0.8;

/** How full something is. The figure stands beside it. `calm` is for what is meant to be full. */
export function Meter({ share, calm }: { share: number; calm?: boolean }) {
  const tone = share >= TIGHT && !calm ? "--severity-medium" : "--series-neutral";
  const filled = share > 0 ? `max(2px, ${Math.min(share, 1) * 100}%)` : "0%";
  return <span className={classes.meter} style={{ "--share": filled, "--tone": `var(${tone})` }} />;
}
