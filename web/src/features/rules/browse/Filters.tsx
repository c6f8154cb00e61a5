import { Button, Group, MultiSelect, Select, type ComboboxItem } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/api/client";
import { formatCount } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { facetsQuery } from "../api/countRules";
import { ACTIVITY, filterOf, isFiltered, parseRulesView, UNFILTERED, type RulesView } from "./view";

const FACETS = [
  { name: "state", label: "State", width: 124 },
  { name: "source", label: "Source", width: 170 },
  { name: "category", label: "Category", width: 220 },
  { name: "classtype", label: "Class", width: 190 },
  { name: "action", label: "Action", width: 110 },
] as const;

const ACTIVITIES = Object.entries(ACTIVITY).map(([value, { label }]) => ({ value, label }));
const DROPDOWN = { width: 320, position: "bottom-start" } as const;

/** What a select needs to offer a facet's values with their counts. Chosen ones always stay. */
function offering(values: Schemas["FacetValue"][] | undefined, chosen: string[]) {
  const known = new Map(values?.map((each) => [each.value, each]));
  const data = [...new Set([...chosen, ...known.keys()])].map((value) => ({
    value,
    label: visible(known.get(value)?.label ?? value),
  }));
  const renderOption = ({ option }: { option: ComboboxItem }) => (
    <Group flex={1} justify="space-between" wrap="nowrap" style={{ overflowWrap: "anywhere" }}>
      {option.label}
      <span className="dimmed" style={{ flex: "none" }}>
        {formatCount(known.get(option.value)?.rules ?? 0)}
      </span>
    </Group>
  );
  return { data, renderOption, comboboxProps: DROPDOWN, size: "xs", maxDropdownHeight: 380 };
}

interface Props {
  view: RulesView;
  onChange: (change: RulesView) => void;
}

export function Filters({ view, onChange }: Props) {
  const filter = filterOf(view);
  const { data } = useQuery({ ...facetsQuery(filter), placeholderData: keepPreviousData });
  const choose = (name: keyof RulesView, value: string | null) =>
    onChange({ [name]: parseRulesView({ [name]: value })[name] });
  return (
    <Group px="md" pb="sm" gap={6} wrap="nowrap" align="flex-start">
      {FACETS.map(({ name, label, width }) => (
        <Select
          key={name}
          {...offering(data?.[name], view[name] ? [view[name]] : [])}
          aria-label={label}
          placeholder={label}
          flex={`0 1 ${width}px`}
          searchable
          clearable
          value={view[name] ?? null}
          onChange={(value) => choose(name, value)}
        />
      ))}
      <MultiSelect
        {...offering(data?.metadata, filter.metadata ?? [])}
        aria-label="Metadata"
        placeholder={view.metadata ? undefined : "Metadata"}
        flex="0 1 auto"
        miw={110}
        searchable
        value={filter.metadata ?? []}
        onChange={(pairs) => choose("metadata", pairs.join(","))}
      />
      <Select
        size="xs"
        aria-label="Activity"
        placeholder="Activity"
        flex="0 1 140px"
        comboboxProps={{ ...DROPDOWN, width: 180 }}
        clearable
        data={ACTIVITIES}
        value={view.activity ?? null}
        onChange={(value) => choose("activity", value)}
      />
      {isFiltered(view) && (
        <Button variant="subtle" color="gray" flex="none" onClick={() => onChange(UNFILTERED)}>
          Reset
        </Button>
      )}
    </Group>
  );
}
