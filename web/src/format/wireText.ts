/** Text that an attacker may have chosen, made safe to read. React already keeps it from being markup. */

// Controls and format characters are invisible, and some reorder their neighbours (U+202E).
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** The text with each invisible character spelled out, as `\u{202e}`. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (found) => `\\u{${(found.codePointAt(0) ?? 0).toString(16)}}`);
}

/** The same, for text whose line breaks and tabs are layout. */
export function visibleLines(text: string): string {
  return text.replace(/[^\n\t]+/g, visible);
}

/** The address to link to, if the text is an http or https URL. */
export function webLink(text: string): string | undefined {
  if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text)) return undefined;
  return new URL(text).href;
}
