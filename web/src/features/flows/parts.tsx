/** Small pieces that these pages share. */
import { Button, Center, Group, Text } from "@mantine/core";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { rangeOf } from "@/url/scope";
import { SearchInput } from "@/ui/SearchInput";
import { TimeRange } from "@/ui/TimeRange";
import classes from "./flows.module.css";
import type { Change, FilteredView } from "./view";

/** A share from 0 to 1, beside the number that says it. */
export function Meter({ share }: { share: number }) {
  return (
    <span className={classes.meter} aria-hidden>
      <i style={{ width: `${share * 100}%` }} />
    </span>
  );
}

export function More({ list, children }: { list: UseInfiniteQueryResult; children: ReactNode }) {
  if (!list.hasNextPage) return null;
  return (
    <Center p="md" style={{ flexDirection: "column", gap: 8 }}>
      {list.error && (
        <Text c="var(--danger)" role="alert">
          {list.error.message}
        </Text>
      )}
      <Button
        variant="default"
        loading={list.isFetchingNextPage}
        onClick={() => void list.fetchNextPage()}
      >
        {children}
      </Button>
    </Center>
  );
}

interface FilterProps {
  view: FilteredView;
  invalid: boolean;
  onChange: Change<FilteredView>;
  children?: ReactNode;
}

export function FilterBar({ view, invalid, onChange, children }: FilterProps) {
  return (
    <Group px="md" pb={10} gap={8} wrap="nowrap" flex="none">
      {children}
      <SearchInput
        label="Filter the flows"
        placeholder="Filter the flows, as in  ip:10.0.0.0/8 -port:53 app_proto:tls"
        value={view.q ?? ""}
        invalid={invalid}
        onSearch={(q) => onChange({ q })}
      />
      <TimeRange range={rangeOf(view)} onChange={onChange} />
    </Group>
  );
}
