import { CloseButton, Title } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import type { ReactNode } from "react";
import { POPUPS } from "./popupKeys";
import classes from "./SidePanel.module.css";

interface Props {
  label: string;
  heading?: ReactNode;
  onClose: () => void;
  children: ReactNode;
}

/** The selected row's detail, beside its table. Escape closes it. */
export function SidePanel({ label, heading, onClose, children }: Props) {
  const closeUnlessInPopup = (event: KeyboardEvent) => {
    const popup = event.target instanceof Element && event.target.closest(POPUPS);
    if (!popup) onClose();
  };
  useHotkeys([["Escape", closeUnlessInPopup]]);
  return (
    <aside className={classes.panel} aria-label={label}>
      <header className={classes.header}>
        <div>{heading}</div>
        <CloseButton size="sm" aria-label="Close" title="Close (Esc)" onClick={onClose} />
      </header>
      {children}
    </aside>
  );
}

export function PanelBody({ children }: { children: ReactNode }) {
  return <div className={classes.body}>{children}</div>;
}

interface SectionProps {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}

export function PanelSection({ title, aside, children }: SectionProps) {
  return (
    <section aria-label={title}>
      <div className={classes.sectionHeader}>
        <Title order={3}>{title}</Title>
        {aside}
      </div>
      {children}
    </section>
  );
}
