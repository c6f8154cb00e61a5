import { Button, Group, SegmentedControl, Text } from "@mantine/core";
import { IconFileImport, IconPlus, IconSearchOff } from "@tabler/icons-react";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { nextPage } from "@/api/paging";
import { useRoleAtLeast } from "@/api/role";
import { counted } from "@/format/numbers";
import { Notices } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { PickFiles } from "@/ui/PickFiles";
import { SearchInput } from "@/ui/SearchInput";
import { Main, Split } from "@/ui/Split";
import { Empty, Failed, Loading } from "@/ui/States";
import { TableFooter } from "@/ui/TableFooter";
import { VirtualTable } from "@/ui/VirtualTable";
import { rulesQuery } from "../api/listRules";
import { importFiles, ImportNotices, RuleDrop } from "../ImportNotices";
import { parseRuleKey, ruleKey } from "../rule";
import { COLUMNS } from "./columns";
import { Filters } from "./Filters";
import { RulePanel } from "./RulePanel";
import { TuneAll } from "./Tune";
import { filterOf, isFiltered, parseRulesView, UNFILTERED, type RulesView } from "./view";

const ORDERS = [
  { value: "sid", label: "By sid" },
  { value: "hits", label: "Most hits" },
  { value: "cost", label: "Most CPU" },
];

interface Props {
  view: RulesView;
  onChange: (change: RulesView, options?: { replace?: boolean }) => void;
}

export function RulesPage({ view, onChange }: Props) {
  const mayChange = useRoleAtLeast("analyst");
  const filter = filterOf(view);
  const list = useInfiniteQuery({
    ...rulesQuery(filter, view.sort),
    placeholderData: keepPreviousData,
  });
  const rules = list.data?.items ?? [];
  const open = parseRuleKey(view.sid);

  const actions = (
    <>
      <PickFiles variant="default" leftSection={<IconFileImport size={15} />} onPick={importFiles}>
        Import a file
      </PickFiles>
      <Button component={Link} to="/rules/workbench" leftSection={<IconPlus size={15} />}>
        Write a rule
      </Button>
    </>
  );
  const total = list.data && (
    <Text c="dimmed">
      {isFiltered(view)
        ? counted(list.data.total, "match", "matches")
        : counted(list.data.total, "rule")}
    </Text>
  );
  return (
    <Page title="Rules" status={total} actions={mayChange && actions}>
      {mayChange && <RuleDrop />}
      <Notices>
        <ImportNotices />
      </Notices>
      <Group px="md" pb={6} gap={8}>
        <SearchInput
          label="Search rules"
          placeholder='A sid, words in the rule, "a phrase", -unwanted'
          value={view.q ?? ""}
          onSearch={(q) => onChange({ q: q || undefined })}
        />
        <SegmentedControl
          size="xs"
          p={3}
          aria-label="Order"
          data={ORDERS}
          value={view.sort ?? "sid"}
          onChange={(sort) => onChange({ sort: parseRulesView({ sort }).sort })}
        />
        {mayChange && (
          <TuneAll filter={filter} total={list.isPlaceholderData ? 0 : (list.data?.total ?? 0)} />
        )}
      </Group>
      <Filters view={view} onChange={onChange} />
      <Split ruled>
        <Main>
          {!list.data && list.error ? (
            <Failed title="The rules can't be listed" error={list.error} onRetry={list.refetch} />
          ) : !list.data ? (
            <Loading rows={12} />
          ) : rules.length === 0 ? (
            !list.isPlaceholderData && <NoRules onShowAll={() => onChange(UNFILTERED)} />
          ) : (
            <>
              <VirtualTable
                key={JSON.stringify([filter, view.sort])}
                label="Rules"
                columns={COLUMNS}
                rows={rules}
                total={list.data.total}
                rowKey={ruleKey}
                selected={open && ruleKey(open)}
                onSelect={(sid) => onChange({ sid }, { replace: view.sid !== undefined })}
                onNearEnd={nextPage(list)}
                stale={list.isPlaceholderData}
              />
              <TableFooter list={list} />
            </>
          )}
        </Main>
        {open && <RulePanel id={open} view={view} onChange={onChange} />}
      </Split>
    </Page>
  );
}

function NoRules({ onShowAll }: { onShowAll: () => void }) {
  const showAll = (
    <Button variant="default" onClick={onShowAll}>
      Show all rules
    </Button>
  );
  return (
    <Empty icon={IconSearchOff} title="No rules match" actions={showAll}>
      A rule matches when its text holds every word of the search, and it passes every filter.
    </Empty>
  );
}
