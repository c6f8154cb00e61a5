/** What can be done to a group, and in which tab. */
import {
  IconArchive,
  IconBellOff,
  IconCircleCheck,
  IconFlag,
  IconInbox,
  IconMessage,
  type Icon,
} from "@tabler/icons-react";
import type { Schemas } from "@/api/client";
import type { AlertState } from "./view";

export type ActionKind = Schemas["ActionKind"];

export interface Control {
  label: string;
  key: string;
  icon: Icon;
}

interface Action extends Control {
  /** As in "Archived 3 alerts". */
  done: string;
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

/** No triage action: it is about the alerts to come. Its key is for "mute". */
export const SUPPRESS: Control = { label: "Suppress", key: "m", icon: IconBellOff };

export const OFFERED: Record<AlertState, ActionKind[]> = {
  inbox: ["archive", "escalate", "comment"],
  escalated: ["resolve", "restore", "comment"],
  archived: ["restore", "escalate", "comment"],
};
