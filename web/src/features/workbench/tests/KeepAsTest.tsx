import { Button, Menu } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconChevronDown } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { visible } from "@/format/wireText";
import { notifyFailure } from "@/ui/notify";
import { addTest } from "../api/addTest";
import type { RuleTest } from "../api/listTests";
import type { RuleName } from "../ruleNames";
import { MUST } from "./expectation";

interface Props {
  rule: RuleName;
  investigation: string | null | undefined;
  flowId: number | undefined;
  compact?: boolean;
  children: string;
}

export function KeepAsTest({
  rule: { gid, sid },
  investigation,
  flowId,
  compact,
  children,
}: Props) {
  const keeping = useMutation({
    mutationFn: (expect: RuleTest["expect"]) =>
      addTest({ gid, sid, expect, investigation, flow_id: flowId }),
    onSuccess: ({ name, expect }) =>
      notifications.show({
        title: "Kept as a test",
        message: `Rule ${sid} ${MUST[expect].toLowerCase()} ${visible(name)}.`,
      }),
    onError: (error) => notifyFailure("No test was kept", error),
  });
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          variant="default"
          size={compact ? "compact-xs" : "xs"}
          fz={compact ? "xs" : "sm"}
          loading={keeping.isPending}
          rightSection={<IconChevronDown size={13} />}
        >
          {children}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Before each deploy, rule {sid}…</Menu.Label>
        <Menu.Item onClick={() => keeping.mutate("match")}>{MUST.match}</Menu.Item>
        <Menu.Item onClick={() => keeping.mutate("no_match")}>{MUST.no_match}</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
