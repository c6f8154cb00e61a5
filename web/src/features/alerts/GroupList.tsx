/** The groups of one tab, with the open one's detail and the keys that act on them. */
import { useHotkeys, type HotkeyItem } from "@mantine/hooks";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import type { Selection } from "@/api/events/selection";
import { nextPage, type List } from "@/api/paging";
import { useRoleAtLeast } from "@/api/role";
import { notifyFailure } from "@/ui/notify";
import { Main, Split } from "@/ui/Split";
import { Failed, Loading } from "@/ui/States";
import { VirtualTable } from "@/ui/VirtualTable";
import { ActionBar } from "./ActionBar";
import { ACTIONS, OFFERED, SUPPRESS, type ActionKind } from "./actions";
import { groupColumns, tickColumn } from "./columns";
import { CommentDialog } from "./CommentDialog";
import { GroupPanel } from "./GroupPanel";
import { Keys } from "./Keys";
import { NoAlerts } from "./NoAlerts";
import { Suppressed, SuppressGroup } from "./SuppressGroup";
import type { Request, Target, useTriage } from "./useTriage";
import { groupId, type AlertGroup, type ChangeView, type InboxView } from "./view";

interface Props {
  list: UseInfiniteQueryResult<List<AlertGroup> & { alerts: number; mark: string | null }>;
  selection: Selection;
  triage: ReturnType<typeof useTriage>;
  view: InboxView;
  onChange: ChangeView;
}

const POPUPS = "[role=dialog], [role=menu]";

export function GroupList({ list, selection, triage, view, onChange }: Props) {
  const state = view.state ?? "inbox";
  const kinds = useRoleAtLeast("analyst") ? OFFERED[state] : [];
  const [ticked, setTicked] = useState<Target>([]);
  const [asking, setAsking] = useState<Request>();
  const [suppressing, setSuppressing] = useState<AlertGroup>();
  const { data, isPlaceholderData: stale } = list;
  const rows = data?.items.filter((group) => !triage.leaving.includes(groupId(group))) ?? [];
  const ids = rows.map(groupId);
  const open = rows.find((group) => groupId(group) === view.group);
  const chosen = ticked === "all" ? ticked : ticked.filter((id) => ids.includes(id));
  const target = chosen.length > 0 ? chosen : open && [groupId(open)];
  // An upload is analysed with no suppressions.
  const maySuppress = kinds.length > 0 && !selection.investigation;
  const only = target !== "all" && target?.length === 1 && rows[ids.indexOf(target[0] ?? "")];
  const suppress = maySuppress && only ? () => setSuppressing(only) : undefined;
  const offered = [...kinds.map((kind) => ACTIONS[kind]), ...(maySuppress ? [SUPPRESS] : [])];

  const toggle = (id: string) => {
    const now = chosen === "all" ? ids : chosen;
    setTicked(now.includes(id) ? now.filter((other) => other !== id) : [...now, id]);
  };
  const carryOut = (request: Request, comment?: string) => {
    const gone = (id: string) => request.target === "all" || request.target.includes(id);
    if (request.kind !== "comment") {
      setTicked([]);
      if (view.group && gone(view.group)) {
        const at = ids.indexOf(view.group);
        const neighbours = [...ids.slice(at + 1), ...ids.slice(0, at).reverse()];
        onChange({ group: neighbours.find((id) => !gone(id)) }, { replace: true });
      }
    }
    return triage.act(request, comment);
  };
  const begin = (kind: ActionKind) => {
    if (!target || !data || stale) return;
    const request = { kind, target, mark: data.mark };
    if (ACTIONS[kind].asks) setAsking(request);
    else carryOut(request).catch((error: unknown) => notifyFailure("Nothing was done", error));
  };

  const key = (name: string, press: () => unknown): HotkeyItem => [
    name,
    (event) => {
      const inPopup = event.target instanceof Element && event.target.closest(POPUPS);
      if (!inPopup && !asking && !suppressing && !event.repeat && kinds.length > 0) press();
    },
  ];
  useHotkeys(
    [
      ...kinds.map((kind) => key(ACTIONS[kind].key, () => begin(kind))),
      key(SUPPRESS.key, () => suppress?.()),
      key("x", () => open && toggle(groupId(open))),
      key("a", () => setTicked(ticked === "all" ? [] : "all")),
      key("z", triage.undo),
    ],
    ["INPUT", "TEXTAREA", "SELECT"],
  );

  const ticks = kinds.length > 0 ? [tickColumn(chosen, toggle)] : [];
  return (
    <Split>
      <Main>
        {triage.suppression && (
          <Suppressed key={triage.suppression.made.id} {...triage.suppression} />
        )}
        {!data && list.error ? (
          <Failed title="The alerts can't be shown" error={list.error} onRetry={list.refetch} />
        ) : !data || (stale && rows.length === 0) ? (
          <Loading rows={12} />
        ) : rows.length === 0 ? (
          <NoAlerts view={view} onChange={onChange} />
        ) : (
          <>
            <ActionBar
              kinds={kinds}
              ticked={chosen}
              total={data.total}
              alerts={data.alerts}
              ready={!!target && !stale}
              suppress={maySuppress ? { begin: suppress } : undefined}
              onTick={setTicked}
              onAct={begin}
            />
            <VirtualTable
              label="Alert groups"
              columns={[...ticks, ...groupColumns(state === "escalated")]}
              rows={rows}
              total={data.total}
              rowKey={groupId}
              selected={view.group}
              onSelect={(group) => onChange({ group }, { replace: view.group !== undefined })}
              onNearEnd={nextPage(list)}
              stale={stale}
            />
          </>
        )}
        <Keys actions={offered} error={data ? list.error : null} />
      </Main>
      {view.group && (
        <GroupPanel
          key={view.group}
          selection={selection}
          state={state}
          id={view.group}
          group={open}
          onClose={() => onChange({ group: undefined })}
        />
      )}
      {suppressing && (
        <SuppressGroup
          selection={selection}
          state={state}
          group={suppressing}
          onMade={triage.suppressed}
          onClose={() => setSuppressing(undefined)}
        />
      )}
      {asking && (
        <CommentDialog
          request={asking}
          onSubmit={(comment) => carryOut(asking, comment)}
          onClose={() => setAsking(undefined)}
        />
      )}
    </Split>
  );
}
