import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import type { EveRecord } from "../record";
import { term } from "../search/query";
import { cached } from "@/api/events/cache";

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
