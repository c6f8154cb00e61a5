import { ActionIcon, Button, Group, Tooltip } from "@mantine/core";
import { IconRefresh, IconTrash } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useRoleAtLeast } from "@/api/role";
import { notifyFailure } from "@/ui/notify";
import { analyseAgain } from "./api/analyseAgain";
import { deleteWithUndo } from "./deletions";
import { isRunning, type Investigation } from "./investigation";

interface Props {
  investigation: Investigation;
  /** Icons alone, for a row of the list. */
  compact?: boolean;
  onDeleted?: () => void;
}

export function Actions({ investigation, compact, onDeleted }: Props) {
  const again = useMutation({
    mutationFn: analyseAgain,
    onError: (error) => notifyFailure("The analysis was not started", error),
  });
  if (!useRoleAtLeast("analyst")) return null;

  const running = isRunning(investigation);
  const actions = [
    {
      label: "Analyse again",
      icon: <IconRefresh size={15} />,
      offered: !running,
      onClick: () => again.mutate({ id: investigation.id }),
    },
    {
      label: running ? "Cancel and delete" : "Delete",
      icon: <IconTrash size={15} />,
      offered: true,
      onClick: () => {
        deleteWithUndo(investigation);
        onDeleted?.();
      },
    },
  ].filter(({ offered }) => offered);

  return (
    <Group gap={compact ? 2 : 8} wrap="nowrap" justify="flex-end">
      {actions.map(({ label, icon, onClick }) =>
        compact ? (
          <Tooltip key={label} label={label}>
            <ActionIcon aria-label={label} disabled={again.isPending} onClick={onClick}>
              {icon}
            </ActionIcon>
          </Tooltip>
        ) : (
          <Button
            key={label}
            variant="default"
            leftSection={icon}
            disabled={again.isPending}
            onClick={onClick}
          >
            {label}
          </Button>
        ),
      )}
    </Group>
  );
}
