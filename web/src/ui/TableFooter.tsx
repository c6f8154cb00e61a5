import { Anchor, Group, Kbd, Loader, Text } from "@mantine/core";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { List } from "@/api/paging";
import { formatCount } from "@/format/numbers";

/** Under a paged table: how much of it is here, why no more came, and its keys. */
export function TableFooter({ list }: { list: UseInfiniteQueryResult<List<unknown>> }) {
  const { data, error, isFetching: fetching } = list;
  const [loaded, total] = [data?.items.length ?? 0, data?.total ?? 0];
  const onRetry = list.isFetchNextPageError ? list.fetchNextPage : list.refetch;
  return (
    <Group
      h={28}
      px="md"
      gap={8}
      flex="none"
      wrap="nowrap"
      fz="xs"
      c="dimmed"
      style={{ borderTop: "1px solid var(--border)", whiteSpace: "nowrap" }}
    >
      <span>
        {loaded < total && `${formatCount(loaded)} of `}
        {formatCount(total)} {total === 1 ? "row" : "rows"}
      </span>
      {fetching && <Loader size={12} color="gray" />}
      {error && !fetching && (
        <>
          <Text size="xs" c="var(--danger)" truncate role="alert">
            {error.message}
          </Text>
          <Anchor component="button" size="xs" onClick={() => void onRetry()}>
            Try again
          </Anchor>
        </>
      )}
      <Group gap={4} ml="auto" wrap="nowrap">
        <Kbd size="xs">j</Kbd>
        <Kbd size="xs">k</Kbd> move
        <Kbd size="xs" ml={8}>
          /
        </Kbd>
        search
        <Kbd size="xs" ml={8}>
          Esc
        </Kbd>
        close
      </Group>
    </Group>
  );
}
