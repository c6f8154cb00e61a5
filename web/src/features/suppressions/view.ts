/** Which suppressions are shown, and which is open. All of it lives in the URL. */
import { oneOf, text } from "@/url/searchParams";

export interface SuppressionsView {
  /** Without it, the active ones. */
  state?: "expired" | "lifted";
  id?: string;
}

export function parseSuppressionsView(search: Record<string, unknown>): SuppressionsView {
  const id = text(search.id);
  return {
    state: oneOf(search.state, ["expired", "lifted"] as const),
    id: id && /^\d+$/.test(id) ? id : undefined,
  };
}
