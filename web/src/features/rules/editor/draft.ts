/** The editor's text, kept with the tab so that a reload or a new sign-in doesn't lose it. */

const KEY = "linsang.rule-draft";

export function readDraft(): string {
  return sessionStorage.getItem(KEY) ?? "";
}

export function keepDraft(text: string): void {
  try {
    sessionStorage.setItem(KEY, text);
  } catch {
    // It is over the browser's quota. Better no draft than an outdated one.
    sessionStorage.removeItem(KEY);
  }
}

export function appendToDraft(rule: string): void {
  const draft = readDraft().trimEnd();
  if (!draft.includes(rule)) keepDraft(draft ? `${draft}\n${rule}\n` : `${rule}\n`);
}
