import { Anchor, Button, Checkbox, Group, Text } from "@mantine/core";
import { counted } from "@/format/numbers";
import { ACTIONS, type ActionKind } from "./actions";
import type { Target } from "./useTriage";

interface Props {
  kinds: ActionKind[];
  ticked: Target;
  total: number;
  alerts: number;
  /** There is something to act on. */
  ready: boolean;
  onTick: (ticked: Target) => void;
  onAct: (kind: ActionKind) => void;
}

export function ActionBar({ kinds, ticked, total, alerts, ready, onTick, onAct }: Props) {
  const all = ticked === "all";
  const some = !all && ticked.length > 0;
  const everything = `${counted(alerts, "alert")} in ${counted(total, "group")}`;
  return (
    <Group role="toolbar" aria-label="Triage" h={40} px="md" gap={6} flex="none" wrap="nowrap">
      {kinds.length > 0 && (
        <Checkbox
          size="xs"
          mr={8}
          aria-label="Select all that match"
          title="Select all that match (a)"
          checked={all}
          indeterminate={some}
          onChange={() => onTick(all || some ? [] : "all")}
        />
      )}
      {kinds.map((kind) => {
        const { label, key, icon: Symbol } = ACTIONS[kind];
        return (
          <Button
            key={kind}
            variant="default"
            size="compact-sm"
            fz="xs"
            flex="none"
            title={`${label} (${key})`}
            leftSection={<Symbol size={14} />}
            disabled={!ready}
            onClick={() => onAct(kind)}
          >
            {label}
          </Button>
        );
      })}
      <Text size="xs" c={all || some ? undefined : "dimmed"} ml={kinds.length && 8} truncate>
        {all ? `Selected: all ${everything}` : some ? `${ticked.length} selected. ` : everything}
        {some && (
          <Anchor component="button" inherit onClick={() => onTick("all")}>
            Select all {counted(total, "group")}
          </Anchor>
        )}
      </Text>
    </Group>
  );
}
