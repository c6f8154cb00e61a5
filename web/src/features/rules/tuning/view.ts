import { text } from "@/url/searchParams";

export interface TuningView {
  /** The tuning file that is shown, in place of the adjustments. */
  file?: string;
  line?: string;
}

export function parseTuningView(search: Record<string, unknown>): TuningView {
  return { file: text(search.file), line: text(search.line) };
}
