import { answer, client } from "@/api/client";
import { hasStatus } from "@/api/problem";
import { queryClient } from "@/api/queryClient";
import { oneKey, refreshList } from "./cache";

export async function deleteInvestigation(id: string): Promise<void> {
  try {
    // `keepalive` lets the request outlive the page, whose closing may be what sends it.
    await answer(
      client.DELETE("/api/v1/investigations/{id}", { params: { path: { id } }, keepalive: true }),
    );
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
  void queryClient.resetQueries({ queryKey: oneKey(id) });
  await refreshList();
}
