import { Button, Group } from "@mantine/core";
import { notifications } from "@mantine/notifications";

const UNDO_MILLISECONDS = 8000;

export function notifyFailure(title: string, error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  notifications.show({ color: "red", title, message, autoClose: 10_000 });
}

/**
 * Says what was done and offers to take it back. `onKept` runs once the offer has gone untaken.
 * Returns the way to withdraw the offer.
 */
export function notifyUndoable(message: string, onUndo: () => void, onKept?: () => void) {
  let undone = false;
  const undo = () => {
    if (undone) return;
    undone = true;
    notifications.hide(id);
    onUndo();
  };
  const id = notifications.show({
    autoClose: UNDO_MILLISECONDS,
    closeButtonProps: { "aria-label": "Dismiss" },
    onClose: () => {
      if (!undone) onKept?.();
    },
    message: (
      <Group justify="space-between" wrap="nowrap" c="var(--mantine-color-text)">
        <span style={{ overflowWrap: "anywhere" }}>{message}</span>
        <Button variant="default" size="compact-xs" flex="none" onClick={undo}>
          Undo
        </Button>
      </Group>
    ),
  });
  return () => void notifications.hide(id);
}
