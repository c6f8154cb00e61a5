import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import type { EveRecord } from "@/eve/record";
import { term } from "@/eve/query/query";
import { cached } from "./cache";

/** The event with this id, or null if there is none. */
export function eventQuery(investigation: string | undefined, id: string) {
  return queryOptions({
    ...cached(investigation, "one", id),
    queryFn: async ({ signal }): Promise<EveRecord | null> => {
      const query = { investigation, q: term("linsang.id", id), limit: 1 };
      const page = await answer(client.GET("/api/v1/events", { params: { query }, signal }));
      return page.items[0] ?? null;
    },
  });
}
