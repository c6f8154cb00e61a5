import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "@/api/client";
import { cached } from "@/api/events/cache";
import type { Selection } from "@/api/events/selection";

export function namesQuery(address: string, selection: Selection) {
  return queryOptions({
    ...cached(selection.investigation, "names", address, selection),
    queryFn: ({ signal }) =>
      answer(
        client.GET("/api/v1/hosts/{address}/names", {
          params: { path: { address }, query: selection },
          signal,
        }),
      ),
  });
}
