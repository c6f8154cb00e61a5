import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";
import { USERS_KEY } from "./cache";

export type User = Schemas["User"];

export const usersQuery = infiniteQueryOptions({
  queryKey: USERS_KEY,
  queryFn: ({ pageParam: cursor, signal }) =>
    answer(client.GET("/api/v1/users", { params: { query: { cursor } }, signal })),
  ...cursorPaging,
  select: joinPages<User>,
});
