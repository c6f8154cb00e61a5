/** The editor's text for each rule, kept with the tab so that a reload or a new sign-in doesn't lose it. */
import { keyOf, type RuleName } from "./ruleNames";

const PREFIX = "linsang.rule-draft.";

export function readDraft(rule: RuleName | undefined): string | undefined {
  return sessionStorage.getItem(PREFIX + keyOf(rule)) ?? undefined;
}

export function forgetDraft(rule: RuleName | undefined): void {
  sessionStorage.removeItem(PREFIX + keyOf(rule));
}

export function keepDraft(rule: RuleName | undefined, text: string): void {
  // First, since the text may be over the browser's quota. Better no draft than an outdated one.
  forgetDraft(rule);
  try {
    if (text.trim()) sessionStorage.setItem(PREFIX + keyOf(rule), text);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

export function forgetDrafts(): void {
  for (const key of Object.keys(sessionStorage))
    if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
}
