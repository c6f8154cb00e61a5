import { Button, Group, SegmentedControl, Text } from "@mantine/core";
import { IconFileImport, IconPlus, IconSearchOff } from "@tabler/icons-react";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { nextPage } from "@/api/paging";
import { useRoleAtLeast } from "@/api/role";
import { counted } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { Page } from "@/ui/Page";
import { PickFiles } from "@/ui/PickFiles";
import { SearchInput } from "@/ui/SearchInput";
import { Main, Split } from "@/ui/Split";
import { Empty, Failed, Loading } from "@/ui/States";
import { TableFooter } from "@/ui/TableFooter";
import { VirtualTable, type Column } from "@/ui/VirtualTable";
import { WindowDrop } from "@/ui/WindowDrop";
import { rulesQuery } from "./api/listRules";
import { ImportNotices, ruleImports } from "./ImportNotices";
import { ORIGIN_NAMES, parseRuleKey, ruleKey, type Rule } from "./rule";
import { RulePanel } from "./RulePanel";
import { parseRulesView, type RulesView } from "./view";

const COLUMNS: Column<Rule>[] = [
  {
    title: "SID",
    width: 110,
    cell: (rule) => <span className="mono">{rule.gid === 1 ? rule.sid : ruleKey(rule)}</span>,
  },
  { title: "Message", width: 340, grow: 3, cell: (rule) => <span>{visible(rule.message)}</span> },
  {
    title: "Traffic",
    width: 400,
    grow: 1,
    expendable: 1,
    cell: (rule) => <span className="mono dimmed">{visible(rule.text.split("(")[0] ?? "")}</span>,
  },
  {
    title: "Rev",
    width: 48,
    numeric: true,
    cell: (rule) => <span className="mono dimmed">{rule.rev}</span>,
  },
  { title: "Origin", width: 76, cell: (rule) => ORIGIN_NAMES[rule.origin] },
];

const ORIGINS = [
  { value: "all", label: "All" },
  ...Object.entries(ORIGIN_NAMES).map(([value, label]) => ({ value, label })),
];

function importFiles(files: File[]): void {
  for (const file of files) void ruleImports.start(file);
}

interface Props {
  view: RulesView;
  onChange: (change: RulesView, options?: { replace?: boolean }) => void;
}

export function RulesPage({ view, onChange }: Props) {
  const mayChange = useRoleAtLeast("analyst");
  const list = useInfiniteQuery({
    ...rulesQuery(view.q, view.origin),
    placeholderData: keepPreviousData,
  });
  const rules = list.data?.items ?? [];
  const open = parseRuleKey(view.rule);

  const actions = (
    <>
      <PickFiles variant="default" leftSection={<IconFileImport size={15} />} onPick={importFiles}>
        Import a file
      </PickFiles>
      <Button component={Link} to="/rules/new" leftSection={<IconPlus size={15} />}>
        Add rules
      </Button>
    </>
  );
  const total = list.data && (
    <Text c="dimmed">
      {view.q || view.origin
        ? counted(list.data.total, "match", "matches")
        : `${counted(list.data.total, "rule")} in use`}
    </Text>
  );
  return (
    <Page title="Rules" status={total} actions={mayChange && actions}>
      {mayChange && (
        <WindowDrop
          title="Drop to import rules"
          hint="A .rules file, or a tar.gz or zip archive such as Emerging Threats Open"
          onDrop={importFiles}
        />
      )}
      <ImportNotices />
      <Group px="md" pb="sm" gap={8}>
        <SearchInput
          label="Search rules"
          placeholder="Search by sid, or by any words in the rule"
          value={view.q ?? ""}
          onSearch={(q) => onChange({ q: q || undefined })}
        />
        <SegmentedControl
          size="xs"
          p={3}
          aria-label="Origin"
          data={ORIGINS}
          value={view.origin ?? "all"}
          onChange={(origin) => onChange({ origin: parseRulesView({ origin }).origin })}
        />
      </Group>
      <Split ruled>
        <Main>
          {!list.data && list.error ? (
            <Failed title="The rules can't be listed" error={list.error} onRetry={list.refetch} />
          ) : !list.data ? (
            <Loading rows={12} />
          ) : rules.length === 0 ? (
            !list.isPlaceholderData && <NoRules view={view} onChange={onChange} />
          ) : (
            <>
              <VirtualTable
                key={JSON.stringify([view.q, view.origin])}
                label="Rules"
                columns={COLUMNS}
                rows={rules}
                total={list.data.total}
                rowKey={ruleKey}
                selected={view.rule}
                onSelect={(rule) => onChange({ rule }, { replace: view.rule !== undefined })}
                onNearEnd={nextPage(list)}
                stale={list.isPlaceholderData}
              />
              <TableFooter list={list} />
            </>
          )}
        </Main>
        {open && (
          <RulePanel
            id={open}
            loaded={rules.find((rule) => ruleKey(rule) === view.rule)}
            onClose={() => onChange({ rule: undefined })}
          />
        )}
      </Split>
    </Page>
  );
}

function NoRules({ view, onChange }: Props) {
  const showAll = (
    <Button variant="default" onClick={() => onChange({ q: undefined, origin: undefined })}>
      Show all rules
    </Button>
  );
  return view.q ? (
    <Empty icon={IconSearchOff} title="No rules match" actions={showAll}>
      A rule matches when its text holds every word of the search.
    </Empty>
  ) : (
    <Empty icon={IconFileImport} title={`No ${view.origin ?? ""} rules`} actions={showAll}>
      Write your own with “Add rules”, or import a rules file or an archive such as Emerging Threats
      Open.
    </Empty>
  );
}
