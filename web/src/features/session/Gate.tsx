import { Button, Center, Paper, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Logo } from "@/ui/Logo";
import { Notice } from "@/ui/Notice";

interface Props {
  title: string;
  intro?: string;
  action: string;
  pending: boolean;
  error: Error | null;
  onSubmit: () => void;
  children: ReactNode;
}

/** The form that stands before the console, for set-up and for signing in. */
export function Gate({ title, intro, action, pending, error, onSubmit, children }: Props) {
  useDocumentTitle(`${title} · Linsang`);
  return (
    <Center component="main" mih="100%" p="md" pb="10vh" bg="var(--surface-sunken)">
      <Stack w={400} maw="100%" align="center" gap={28}>
        <Logo size={34} />
        <Paper w="100%" p={28} radius={10} bd="1px solid var(--border)">
          <form
            onSubmit={(event) => {
              event.preventDefault();
              onSubmit();
            }}
          >
            <Stack gap="md">
              <div>
                <Title order={1}>{title}</Title>
                {intro && (
                  <Text c="dimmed" mt={4}>
                    {intro}
                  </Text>
                )}
              </div>
              {children}
              {error && <Notice tone="danger">{error.message}</Notice>}
              <Button type="submit" size="sm" mt={4} loading={pending}>
                {action}
              </Button>
            </Stack>
          </form>
        </Paper>
      </Stack>
    </Center>
  );
}
