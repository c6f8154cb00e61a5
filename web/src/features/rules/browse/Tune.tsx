/** Enabling, disabling and the rest, for one rule or for all that match. */
import { Button, Menu } from "@mantine/core";
import { IconChevronDown } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { queryClient } from "@/api/queryClient";
import { counted, formatCount } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { notifyFailure, notifyUndoable } from "@/ui/notify";
import { adjustRules } from "../api/adjustRules";
import { rulesetsQuery } from "../api/listRulesets";
import { removeAdjustment } from "../api/removeAdjustment";
import { rollBack } from "../api/rollBack";
import type { Rule, RuleFilter } from "../rule";
import { KINDS, TuneDialog, type Kind } from "./TuneDialog";

type Adjusting = Schemas["NewAdjustment"];
type Selection = Pick<Adjusting, "rules" | "matching">;

/** A rollback also brings back any adjustment that this one outdated, but only it may be undone. */
async function undo(id: number) {
  const [newest] = await queryClient.query({ ...rulesetsQuery, staleTime: 0 });
  return newest?.number === id ? rollBack(id - 1) : removeAdjustment(id);
}

async function adjust(body: Adjusting): Promise<void> {
  const { ruleset, adjustment, silent } = await adjustRules(body);
  const kept = silent > 0 ? ` Kept on silently for flowbits: ${formatCount(silent)}.` : "";
  notifyUndoable(
    `${visible(ruleset.summary)}, in ruleset ${ruleset.number}.${kept}`,
    () => void undo(adjustment.id).catch((error: unknown) => notifyFailure("Not undone", error)),
  );
}

interface MenuProps {
  label: string;
  whom: string;
  selection: Selection;
  disabled?: boolean;
}

function TuneMenu({ label, whom, selection, disabled }: MenuProps) {
  const [kind, setKind] = useState<Kind>();
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button
            variant="default"
            disabled={disabled}
            rightSection={<IconChevronDown size={14} />}
          >
            {label}
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {(Object.keys(KINDS) as Kind[]).map((each) => (
            <Menu.Item key={each} onClick={() => setKind(each)}>
              {KINDS[each]}…
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      {kind && (
        <TuneDialog
          kind={kind}
          whom={whom}
          matching={selection.matching ?? undefined}
          onSubmit={(change, note) => adjust({ ...selection, change, note })}
          onClose={() => setKind(undefined)}
        />
      )}
    </>
  );
}

export function TuneAll({ filter, total }: { filter: RuleFilter; total: number }) {
  const matching = { ...filter, q: filter.q ?? "", metadata: filter.metadata ?? [] };
  return (
    <TuneMenu
      label="Tune all that match"
      whom={counted(total, "rule")}
      selection={{ matching }}
      disabled={total === 0}
    />
  );
}

export function TuneOne({ rule: { gid, sid, state } }: { rule: Rule }) {
  const selection = { rules: [{ gid, sid }] };
  const kind = state === "disabled" || state === "silent" ? "enable" : "disable";
  const toggle = useMutation({
    mutationFn: () => adjust({ ...selection, change: { kind }, note: "" }),
    onError: (error) => notifyFailure("The rule was not changed", error),
  });
  return (
    <>
      <Button variant="default" loading={toggle.isPending} onClick={() => toggle.mutate()}>
        {KINDS[kind]}
      </Button>
      <TuneMenu label="Tune" whom={`rule ${sid}`} selection={selection} />
    </>
  );
}
