import { ActionIcon } from "@mantine/core";
import { IconCopy } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { copyText } from "./clipboard";
import classes from "./CodeBlock.module.css";

interface Props {
  /** What it holds, as in "Copy the rule". */
  label: string;
  copy: string;
  wrap?: boolean;
  maxHeight?: number;
  children: ReactNode;
}

export function CodeBlock({ label, copy, wrap = true, maxHeight, children }: Props) {
  return (
    <div className={classes.block}>
      <pre className="mono" data-wrap={wrap} style={{ maxHeight }}>
        {children}
      </pre>
      <ActionIcon
        className={classes.copy}
        variant="default"
        size="sm"
        aria-label={`Copy the ${label}`}
        onClick={() => copyText(copy)}
      >
        <IconCopy size={14} />
      </ActionIcon>
    </div>
  );
}
