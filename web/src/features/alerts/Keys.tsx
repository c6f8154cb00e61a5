import { Group, Kbd, Text } from "@mantine/core";
import type { Control } from "./actions";

interface Props {
  actions: Control[];
  error: Error | null;
}

/** The foot of the list: its keys, or why it is not up to date. */
export function Keys({ actions, error }: Props) {
  const acting = actions.map(({ key, label }) => [key, label.toLowerCase()]);
  const choosing = actions.length > 0 ? Object.entries({ z: "undo", x: "select", a: "all" }) : [];
  return (
    <Group
      h={28}
      px="md"
      gap="0 12px"
      flex="none"
      fz="xs"
      c="dimmed"
      style={{ borderTop: "1px solid var(--border)", overflow: "hidden" }}
    >
      {error ? (
        <Text size="xs" c="var(--danger)" truncate role="alert">
          This list is not up to date. {error.message}
        </Text>
      ) : (
        [["j k", "move"], ...acting, ...choosing, ["/", "search"]].map(([keys = "", meaning]) => (
          <Group key={keys} h={27} gap={4} wrap="nowrap">
            {keys.split(" ").map((key) => (
              <Kbd key={key} size="xs">
                {key}
              </Kbd>
            ))}
            {meaning}
          </Group>
        ))
      )}
    </Group>
  );
}
