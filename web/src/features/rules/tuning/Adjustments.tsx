import { Anchor, Button, Text } from "@mantine/core";
import { IconAdjustments } from "@tabler/icons-react";
import { useMutation, type UseInfiniteQueryResult } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import type { List } from "@/api/paging";
import { useRoleAtLeast } from "@/api/role";
import { counted } from "@/format/numbers";
import { formatMinutes } from "@/format/time";
import { visible } from "@/format/wireText";
import { notifyFailure } from "@/ui/notify";
import { PagedTable, type PlainColumn } from "@/ui/PagedTable";
import { Empty } from "@/ui/States";
import type { Adjustment } from "../api/listAdjustments";
import { removeAdjustment } from "../api/removeAdjustment";
import { parseRulesView, type RulesView } from "../browse/view";
import { ruleKey } from "../rule";

const COLUMNS: PlainColumn<Adjustment>[] = [
  { title: "No.", width: 64, cell: ({ id }) => <span className="mono dimmed">{id}</span> },
  {
    title: "Change",
    cell: ({ description, note }) => (
      <>
        <Text fw={500}>{visible(description)}</Text>
        <small>{visible(note)}</small>
      </>
    ),
  },
  { title: "Applies to", cell: (adjustment) => <Subjects adjustment={adjustment} /> },
  {
    title: "By",
    width: 180,
    cell: ({ author, created_at: time }) => (
      <>
        {author}
        <small>{formatMinutes(time)} UTC</small>
      </>
    ),
  },
  { title: "Actions", width: 104, untitled: true, cell: ({ id }) => <Remove id={id} /> },
];

export function Adjustments({ list }: { list: UseInfiniteQueryResult<List<Adjustment>> }) {
  const empty = (
    <Empty icon={IconAdjustments} title="No adjustments yet">
      Enable, disable, modify or limit rules under Browse, one at a time or all that match. Coming
      from suricata-update? Import its files, and they work as they did there.
    </Empty>
  );
  return <PagedTable label="Adjustments" list={list} columns={COLUMNS} empty={empty} />;
}

function Subjects({ adjustment }: { adjustment: Adjustment }) {
  const navigate = useNavigate();
  const { matching, first_rules: named, rules } = adjustment;
  const link = (label: string, search: RulesView) => (
    <Anchor
      key={label}
      component="button"
      inherit
      ta="left"
      mr={8}
      onClick={() => void navigate({ to: "/rules", search })}
    >
      {visible(label)}
    </Anchor>
  );
  if (!matching) {
    return (
      <>
        {named.map(ruleKey).map((sid) => link(sid, { sid }))}
        {rules !== 1 && <small>{counted(rules, "rule")}</small>}
      </>
    );
  }
  const traits = { ...matching, metadata: matching.metadata.join(",") };
  const words = Object.entries(traits)
    .filter(([, value]) => value)
    .map(([name, value]) => (name === "q" ? value : `${name}: ${value}`));
  return (
    <>
      {link(words.join(" · ") || "All rules", parseRulesView(traits))}
      <small>{counted(rules, "rule")} now, and any that match later</small>
    </>
  );
}

function Remove({ id }: { id: number }) {
  const removal = useMutation({
    mutationFn: () => removeAdjustment(id),
    onError: (error) => notifyFailure("The adjustment was not removed", error),
  });
  if (!useRoleAtLeast("analyst")) return null;
  return (
    <Button
      variant="default"
      size="compact-sm"
      loading={removal.isPending}
      onClick={() => removal.mutate()}
    >
      Remove
    </Button>
  );
}
