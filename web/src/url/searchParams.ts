/** The URL's query string as plain text values, so that `?q=443` or `?q="a"` is never read as JSON. */

export function parseSearch(search: string): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(search));
}

export function stringifySearch(values: Record<string, string | undefined>): string {
  const present = Object.entries(values).filter((entry): entry is [string, string] => !!entry[1]);
  // RFC 3986 allows a colon in a query, and queries and times read better with it.
  const search = new URLSearchParams(present).toString().replaceAll("%3A", ":");
  return search && `?${search}`;
}

export function text(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function oneOf<Choice>(value: unknown, choices: readonly Choice[]): Choice | undefined {
  return choices.find((choice) => choice === value);
}
