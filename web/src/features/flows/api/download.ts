/** Downloads go through a request, and not a link, so that a refusal can be shown in the page. */
import { answer, client } from "@/api/client";
import type { FlowKey } from "./getFlow";

async function save(request: Promise<{ data?: Blob; error?: unknown; response: Response }>) {
  const content = await answer<Blob | undefined>(request);
  const disposition = (await request).response.headers.get("Content-Disposition") ?? "";
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content ?? new Blob());
  link.download = /filename="(.+)"/.exec(disposition)?.[1] ?? "download";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function downloadPackets({ investigation, id }: FlowKey): Promise<void> {
  return save(
    client.GET("/api/v1/flows/{flow_id}/packets", {
      params: { path: { flow_id: id }, query: { investigation } },
      parseAs: "blob",
    }),
  );
}

export function downloadFile({ investigation, id }: FlowKey, sha256: string): Promise<void> {
  return save(
    client.GET("/api/v1/flows/{flow_id}/files/{sha256}", {
      params: { path: { flow_id: id, sha256 }, query: { investigation } },
      parseAs: "blob",
    }),
  );
}
