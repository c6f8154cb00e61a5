import { Select } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { visible } from "@/format/wireText";
import { foundRulesQuery } from "./api/findRules";
import { keyOf, type RuleName } from "./ruleNames";

const TYPING_PAUSE = 200;

/** Finds a stored rule, on or off, by its sid or its words. */
export function RulePicker({ onPick }: { onPick: (rule: RuleName) => void }) {
  const [typed, setTyped] = useState("");
  const [words] = useDebouncedValue(typed.trim(), TYPING_PAUSE);
  const { data, error, isFetching } = useQuery({
    ...foundRulesQuery(words),
    enabled: words !== "",
    placeholderData: keepPreviousData,
  });
  const found = (words && data?.items) || [];
  const isSettled = words !== "" && words === typed.trim() && !isFetching;
  return (
    <Select
      size="xs"
      w={240}
      aria-label="Open a rule"
      placeholder="Open a rule by sid or words"
      leftSection={<IconSearch size={14} />}
      rightSection={<></>}
      comboboxProps={{ width: 560, position: "bottom-end", shadow: "md" }}
      searchable
      selectFirstOptionOnChange
      searchValue={typed}
      onSearchChange={setTyped}
      filter={({ options }) => options}
      nothingFoundMessage={error?.message ?? (isSettled ? "No rule has these words." : undefined)}
      data={found.map((rule) => ({
        value: keyOf(rule),
        label: `${rule.sid}  ${visible(rule.message)}`,
      }))}
      value={null}
      onChange={(key) => {
        const rule = found.find((each) => keyOf(each) === key);
        if (rule) onPick(rule);
      }}
    />
  );
}
