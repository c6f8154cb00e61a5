import { CloseButton } from "@mantine/core";
import {
  IconAlertCircle,
  IconAlertTriangle,
  IconCircleCheck,
  IconInfoCircle,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import classes from "./Notice.module.css";

const ICONS = {
  danger: IconAlertCircle,
  warning: IconAlertTriangle,
  success: IconCircleCheck,
  accent: IconInfoCircle,
};

interface Props {
  tone: keyof typeof ICONS;
  onClose?: () => void;
  children: ReactNode;
}

/** A message that stays in the page, beside what it is about. */
export function Notice({ tone, onClose, children }: Props) {
  const Symbol = ICONS[tone];
  return (
    <div
      className={classes.notice}
      style={{ "--tone": `var(--${tone})` }}
      role={tone === "danger" ? "alert" : "status"}
    >
      <Symbol size={16} />
      <div>{children}</div>
      {onClose && <CloseButton size={20} aria-label="Dismiss" onClick={onClose} />}
    </div>
  );
}

/** The place for notices under a page's header. It takes no room while it is empty. */
export function Notices({ children }: { children: ReactNode }) {
  return <div className={classes.notices}>{children}</div>;
}
