/** What can be done to a group, and in which tab. */
import {
  IconArchive,
  IconCircleCheck,
  IconFlag,
  IconInbox,
  IconMessage,
  type Icon,
} from "@tabler/icons-react";
import type { Schemas } from "@/api/client";
import type { AlertState } from "./view";

export type ActionKind = Schemas["ActionKind"];

interface Action {
  label: string;
  /** As in "Archived 3 alerts". */
  done: string;
  key: string;
  icon: Icon;
  /** It opens a dialog for a comment first. */
  asks?: boolean;
}

export const ACTIONS: Record<ActionKind, Action> = {
  archive: { label: "Archive", done: "Archived", key: "e", icon: IconArchive },
  resolve: { label: "Resolve", done: "Resolved", key: "e", icon: IconCircleCheck },
  escalate: { label: "Escalate", done: "Escalated", key: "s", icon: IconFlag, asks: true },
  restore: { label: "Restore", done: "Restored", key: "u", icon: IconInbox },
  comment: { label: "Comment", done: "Commented on", key: "c", icon: IconMessage, asks: true },
};

export const OFFERED: Record<AlertState, ActionKind[]> = {
  inbox: ["archive", "escalate", "comment"],
  escalated: ["resolve", "restore", "comment"],
  archived: ["restore", "escalate", "comment"],
};
