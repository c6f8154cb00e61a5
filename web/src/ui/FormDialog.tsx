import { Button, Group, Modal, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Notice } from "./Notice";

interface Props {
  title: string;
  /** The label of the button that submits. */
  action: string;
  /** What it does can't be undone. */
  danger?: boolean;
  /** The dialog closes once this resolves, and shows why if it rejects. */
  onSubmit: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A short form over the page. It is open while it is mounted. */
export function FormDialog({ title, action, danger, onSubmit, onClose, children }: Props) {
  const attempt = useMutation({ mutationFn: onSubmit, onSuccess: onClose });
  return (
    <Modal opened title={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate();
        }}
      >
        <Stack gap="sm">
          {children}
          {attempt.error && <Notice tone="danger">{attempt.error.message}</Notice>}
          <Group justify="flex-end" gap={8} mt={4}>
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" color={danger ? "red" : undefined} loading={attempt.isPending}>
              {action}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
