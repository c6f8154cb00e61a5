import { Group, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconChevronRight } from "@tabler/icons-react";
import type { ReactNode } from "react";
import classes from "./Page.module.css";

interface Props {
  title: string;
  /** A link to the page above this one. */
  parent?: ReactNode;
  /** Shown right after the title. */
  status?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A page fills the window, and its parts scroll on their own. */
export function Page({ title, parent, status, actions, children }: Props) {
  useDocumentTitle(`${title} · Linsang`);
  return (
    <div className={classes.page}>
      <header className={classes.header}>
        {parent && (
          <span className={classes.parent}>
            {parent}
            <IconChevronRight size={14} />
          </span>
        )}
        <Title order={1} title={title}>
          {title}
        </Title>
        {status}
        <Group gap={8} ml="auto" wrap="nowrap" flex="none">
          {actions}
        </Group>
      </header>
      {children}
    </div>
  );
}
