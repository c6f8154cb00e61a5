/** Cursor paging, the same for every list that the API serves. */
import type { UseInfiniteQueryResult } from "@tanstack/react-query";

interface ListPage<Item> {
  total: number;
  items: Item[];
  next: string | null;
}

export interface List<Item> {
  total: number;
  items: Item[];
}

/** Spread into `infiniteQueryOptions`. */
export const cursorPaging = {
  initialPageParam: undefined as string | undefined,
  getNextPageParam: (page: { next: string | null }) => page.next,
};

export function joinPages<Item>({ pages }: { pages: ListPage<Item>[] }): List<Item> {
  return { total: pages[0]?.total ?? 0, items: pages.flatMap((page) => page.items) };
}

/** The way to fetch the next page, while there is one to fetch and nothing stands in the way. */
export function nextPage(list: UseInfiniteQueryResult): (() => unknown) | undefined {
  return list.hasNextPage && !list.isFetching && !list.isError ? list.fetchNextPage : undefined;
}
