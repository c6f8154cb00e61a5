import { Text, Title } from "@mantine/core";
import { Fragment, useState } from "react";
import { CodeBlock } from "@/ui/CodeBlock";
import {
  curl,
  objectIn,
  typeName,
  type Content,
  type OpenApi,
  type Route,
  type Schema,
} from "./openapi";
import classes from "./Reference.module.css";

export function RouteDetail({ route, document }: { route: Route; document: OpenApi }) {
  const command = curl(route, document, window.location.origin);
  return (
    <div>
      {route.description?.split("\n\n").map((paragraph) => (
        <Text key={paragraph} mb={8}>
          <Prose text={paragraph} />
        </Text>
      ))}
      <CodeBlock label="command" copy={command}>
        {command}
      </CodeBlock>
      {route.parameters && <Title order={3}>Parameters</Title>}
      {route.parameters?.map(({ name, required, description, schema }) => (
        <Member key={name} {...{ name, required, document }} schema={{ ...schema, description }} />
      ))}
      {route.requestBody && (
        <Body title="Body" content={route.requestBody.content} document={document} request />
      )}
      {Object.entries(route.responses).map(([status, { content }]) => (
        <Body
          key={status}
          title={status === "default" ? "Any error" : `Answer ${status}`}
          content={content}
          document={document}
        />
      ))}
    </div>
  );
}

interface Described {
  document: OpenApi;
  /** The caller sends it, and so wants to know what is required. */
  request?: boolean;
}

function Body({
  title,
  content = {},
  ...described
}: Described & { title: string; content?: Content }) {
  return (
    <>
      <Title order={3}>
        {title}{" "}
        <Text span c="dimmed" fw={400}>
          {Object.keys(content).join(", ") || "no body"}
        </Text>
      </Title>
      {Object.entries(content).map(([type, { schema = {} }]) => (
        <Members key={type} schema={schema} {...described} />
      ))}
    </>
  );
}

function Members({ schema, ...described }: Described & { schema: Schema }) {
  const { properties = {}, required = [] } = objectIn(schema, described.document) ?? {};
  return Object.entries(properties).map(([name, member]) => (
    <Member
      key={name}
      name={name}
      schema={member}
      required={described.request && required.includes(name)}
      {...described}
    />
  ));
}

function Member({
  name,
  schema,
  required,
  ...described
}: Described & { name: string; schema: Schema; required?: boolean }) {
  // Drawn only once opened, as a schema may hold itself.
  const [open, setOpen] = useState(false);
  return (
    <div className={classes.member}>
      <code>
        {name}{" "}
        {required && (
          <Text span size="xs" c="dimmed" ff="text">
            required
          </Text>
        )}
      </code>
      <div>
        <code className={classes.type}>{typeName(schema, described.document)}</code>
        {schema.default != null && (
          <code className="dimmed"> = {JSON.stringify(schema.default)}</code>
        )}
        {schema.description && (
          <Text>
            <Prose text={schema.description} />
          </Text>
        )}
      </div>
      {objectIn(schema, described.document) && (
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>Members</summary>
          {open && <Members schema={schema} {...described} />}
        </details>
      )}
    </div>
  );
}

/** Text in which backticks mark code, the only Markdown that the document uses. */
export function Prose({ text }: { text: string }) {
  return text
    .split("`")
    .map((part, at) =>
      at % 2 ? <code key={at}>{part}</code> : <Fragment key={at}>{part}</Fragment>,
    );
}
