/** What a view shows in place of its content: loading, empty or failed. */
import { Button, Group, Skeleton, Stack, Text, Title } from "@mantine/core";
import { IconAlertTriangle, type Icon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import classes from "./States.module.css";

interface EmptyProps {
  icon: Icon;
  title: string;
  /** Why there is nothing here. */
  children?: ReactNode;
  /** What to do next. */
  actions?: ReactNode;
  failed?: boolean;
}

export function Empty({ icon: Symbol, title, children, actions, failed }: EmptyProps) {
  return (
    <div className={classes.state} role={failed ? "alert" : "status"}>
      <div className={classes.symbol} data-failed={failed}>
        <Symbol size={20} />
      </div>
      <Title order={2}>{title}</Title>
      <Text c="dimmed" maw={480}>
        {children}
      </Text>
      {actions && (
        <Group gap="xs" justify="center" mt="xs">
          {actions}
        </Group>
      )}
    </div>
  );
}

interface FailedProps {
  title: string;
  error: Error;
  onRetry: () => unknown;
}

export function Failed({ title, error, onRetry }: FailedProps) {
  const retry = (
    <Button variant="default" onClick={() => void onRetry()}>
      Try again
    </Button>
  );
  return (
    <Empty failed icon={IconAlertTriangle} title={title} actions={retry}>
      {error.message}
    </Empty>
  );
}

export function Loading({ rows = 8 }: { rows?: number }) {
  return (
    <Stack className={classes.loading} gap={16} p="md" role="status" aria-label="Loading">
      {Array.from({ length: rows }, (_, row) => (
        <Skeleton key={row} height={12} width={`${96 - ((row * 17) % 40)}%`} />
      ))}
    </Stack>
  );
}
