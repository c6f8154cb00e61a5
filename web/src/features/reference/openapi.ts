/** The parts of OpenAPI 3.1 that the server's document uses, and what to say about them. */

export interface Schema {
  $ref?: string;
  type?: string;
  format?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

export type Content = Record<string, { schema?: Schema }>;

export interface Operation {
  operationId: string;
  summary: string;
  description?: string;
  tags?: string[];
  "x-role": string;
  security?: Record<string, unknown>[];
  parameters?: {
    name: string;
    in: string;
    required?: boolean;
    description?: string;
    schema: Schema;
  }[];
  requestBody?: { content: Content };
  responses: Record<string, { description: string; content?: Content }>;
}

export interface OpenApi {
  info: { version: string };
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export type Route = Operation & { method: string; path: string };

export function routesOf({ paths }: OpenApi): Route[] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      path,
      method: method.toUpperCase(),
    })),
  );
}

const nameOf = (reference: string) => reference.slice(reference.lastIndexOf("/") + 1);

function resolve(schema: Schema, document: OpenApi): Schema {
  return (schema.$ref ? document.components.schemas[nameOf(schema.$ref)] : undefined) ?? schema;
}

/** Such as `Rule[]`, `string | null` or `"asc" | "desc"`. */
export function typeName(schema: Schema, document: OpenApi): string {
  const { enum: choices = "const" in schema ? [schema.const] : undefined } = resolve(
    schema,
    document,
  );
  if (choices) return choices.map((choice) => JSON.stringify(choice)).join(" | ");
  if (schema.$ref) return nameOf(schema.$ref);
  if (schema.anyOf) return schema.anyOf.map((one) => typeName(one, document)).join(" | ");
  if (schema.items) return `${typeName(schema.items, document)}[]`;
  return schema.format ?? schema.type ?? "any";
}

/** The object with named members that a schema is, is a list of, or may be. */
export function objectIn(schema: Schema, document: OpenApi): Schema | undefined {
  const found = resolve(schema, document);
  if (found.properties) return found;
  const inner = found.items ? [found.items] : (found.anyOf ?? []);
  return inner.map((one) => objectIn(one, document)).find(Boolean);
}

function example(schema: Schema, document: OpenApi): unknown {
  const found = resolve(schema.anyOf?.[0] ?? schema, document);
  if (found.enum) return found.enum[0];
  if (found.items) return [example(found.items, document)];
  if (!found.properties)
    return { integer: 0, number: 0, boolean: false }[found.type ?? ""] ?? "...";
  const members = Object.entries(found.properties).filter(([name]) =>
    found.required?.includes(name),
  );
  return Object.fromEntries(members.map(([name, member]) => [name, example(member, document)]));
}

/** A command with all that the route requires, and nothing else. */
export function curl(route: Route, document: OpenApi, origin: string): string {
  const query = (route.parameters ?? [])
    .filter((parameter) => parameter.required && parameter.in === "query")
    .map(({ name }) => `${name}={${name}}`)
    .join("&");
  const url = `${origin}${route.path}${query && "?"}${query}`.replace(
    /\{(\w+)\}/g,
    (_, name: string) => `$${name.toUpperCase()}`,
  );
  const lines = [`curl ${route.method === "GET" ? "" : `-X ${route.method} `}"${url}"`];
  if (route.security?.every((way) => "session" in way)) {
    lines.push('-b "linsang_session=$SESSION" -H "X-CSRF-Token: $CSRF_TOKEN"');
  } else if (route["x-role"] !== "none") lines.push('-H "Authorization: Bearer $LINSANG_TOKEN"');
  for (const [type, { schema = {} }] of Object.entries(route.requestBody?.content ?? {})) {
    if (type === "application/json")
      lines.push(`--json '${JSON.stringify(example(schema, document))}'`);
    else lines.push(type === "multipart/form-data" ? '-F "file=@$FILE"' : '-T "$FILE"');
  }
  return lines.join(" \\\n  ");
}
