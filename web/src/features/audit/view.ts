/** Which entries the audit log shows. All of it lives in the URL. */
import type { Schemas } from "@/api/client";
import { oneOf, text } from "@/url/searchParams";

export interface AuditView {
  q?: string;
  outcome?: Schemas["Outcome"];
}

export function parseAuditView(search: Record<string, unknown>): AuditView {
  return {
    q: text(search.q),
    outcome: oneOf(search.outcome, ["done", "denied", "failed"] as const),
  };
}
