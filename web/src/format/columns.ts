/** The server points at a fault by column: from 1, in characters, where JavaScript counts UTF-16 units. */

/** The line around the word that starts at the column. Past the line's end, the word is empty. */
export function splitAtColumn(line: string, column: number) {
  const before = Array.from(line)
    .slice(0, Math.max(0, column - 1))
    .join("");
  const rest = line.slice(before.length);
  const word = /^(?:"(?:\\.|[^"\\])*"|[\p{L}\p{N}_.$-]+|.)/u.exec(rest)?.[0] ?? "";
  return { before, word, after: rest.slice(word.length) };
}
