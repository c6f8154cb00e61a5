import { Anchor, Button, Checkbox, Group, Text } from "@mantine/core";
import { counted } from "@/format/numbers";
import { ACTIONS, SUPPRESS, type ActionKind, type Control } from "./actions";
import type { Target } from "./useTriage";

interface Props {
  kinds: ActionKind[];
  ticked: Target;
  total: number;
  alerts: number;
  /** There is something to act on. */
  ready: boolean;
  /** Given where suppressing is offered; `begin`, once there is one group to do it for. */
  suppress?: { begin?: () => void };
  onTick: (ticked: Target) => void;
  onAct: (kind: ActionKind) => void;
}

export function ActionBar({ kinds, ticked, total, alerts, ready, suppress, onTick, onAct }: Props) {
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
      {kinds.map((kind) => (
        <Act key={kind} action={ACTIONS[kind]} onClick={ready ? () => onAct(kind) : undefined} />
      ))}
      {suppress && <Act action={SUPPRESS} onClick={suppress.begin} />}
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

function Act({ action, onClick }: { action: Control; onClick?: () => void }) {
  const { label, key, icon: Symbol } = action;
  return (
    <Button
      variant="default"
      size="compact-sm"
      fz="xs"
      flex="none"
      title={`${label} (${key})`}
      leftSection={<Symbol size={14} />}
      disabled={!onClick}
      onClick={onClick}
    >
      {label}
    </Button>
  );
}
