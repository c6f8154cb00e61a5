/** What is being typed at the caret of a query. */

export interface Typing {
  /** The field whose value it is. Without one, it may be a field's name. */
  field?: string;
  text: string;
  /** The part of the query that a completion replaces. */
  start: number;
  end: number;
  /** It comes after `| groupby`, where a name takes no colon. */
  grouping: boolean;
}

const WORD = /(?:^|[\s(,])[-!]?(?:([a-z_@][\w.@]*):)?([^\s()",]*)$/i;

export function typingAt(query: string, caret: number): Typing | undefined {
  const before = query.slice(0, caret);
  const inQuotes = before.replace(/\\./g, "").split('"').length % 2 === 0;
  const [, field, text] = WORD.exec(before) ?? [];
  if (inQuotes || text === undefined) return undefined;
  const grouping = /\|\s*groupby\s/i.test(before);
  if (!field && !text && !grouping) return undefined;
  const rest = /^[^\s()",]*/.exec(query.slice(caret))?.[0] ?? "";
  return { field, text, start: caret - text.length, end: caret + rest.length, grouping };
}

/** Those whose name starts with the text, then those with a part that does, then the others. */
export function nearestFields<Field extends { name: string }>(fields: Field[], text: string) {
  const wanted = text.toLowerCase();
  const rank = ({ name }: Field) => {
    const at = name.toLowerCase().indexOf(wanted);
    return at <= 0 ? at : "._".includes(name.charAt(at - 1)) ? 1 : 2;
  };
  return fields
    .filter((field) => rank(field) >= 0)
    .sort((left, right) => rank(left) - rank(right) || left.name.length - right.name.length);
}
