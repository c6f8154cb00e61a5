/** The console's look for the parts of Mantine's `Tabs`. */
import { Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import { formatCount } from "@/format/numbers";
import classes from "./Tabs.module.css";

export function TabList({ label, children }: { label?: string; children: ReactNode }) {
  return (
    <Tabs.List className={classes.list} aria-label={label}>
      {children}
    </Tabs.List>
  );
}

interface TabProps {
  value: string;
  count?: number;
  children: ReactNode;
}

export function CountedTab({ value, count, children }: TabProps) {
  return (
    <Tabs.Tab value={value} className={classes.tab}>
      {children}
      {count !== undefined && (
        <>
          {" "}
          <span className={classes.count}>{formatCount(count)}</span>
        </>
      )}
    </Tabs.Tab>
  );
}
