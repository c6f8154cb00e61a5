import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";
import { TOKENS_KEY } from "./cache";

export type Token = Schemas["Token"];

export const tokensQuery = infiniteQueryOptions({
  queryKey: TOKENS_KEY,
  queryFn: ({ pageParam: cursor, signal }) =>
    answer(client.GET("/api/v1/tokens", { params: { query: { cursor } }, signal })),
  ...cursorPaging,
  select: joinPages<Token>,
});
