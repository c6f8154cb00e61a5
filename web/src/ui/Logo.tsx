import { Group, Text } from "@mantine/core";

export function Logo({ size = 22 }: { size?: number }) {
  return (
    <Group gap={size / 2.75} wrap="nowrap">
      <img src="/linsang.svg" alt="" width={size} height={size} />
      <Text component="span" fw={650} fz={size * 0.68} lts="-0.02em">
        Linsang
      </Text>
    </Group>
  );
}
