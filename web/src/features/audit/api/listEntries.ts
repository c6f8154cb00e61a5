import { infiniteQueryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { cursorPaging, joinPages } from "@/api/paging";
import type { AuditView } from "../view";

export type Entry = Schemas["AuditEntry"];

export function entriesQuery({ q, outcome }: AuditView) {
  return infiniteQueryOptions({
    queryKey: ["audit", q, outcome],
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(client.GET("/api/v1/audit", { params: { query: { q, outcome, cursor } }, signal })),
    ...cursorPaging,
    select: joinPages<Entry>,
  });
}
