import { ActionIcon, Popover, Stack, Text, TextInput, Title } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconHelp } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Fragment } from "react";
import { fieldsQuery } from "@/api/events/listFields";
import classes from "./QueryHelp.module.css";

const EXAMPLES = [
  ["dest_port:443 proto:TCP", "Both"],
  ["app_proto:dns OR app_proto:tls", "Either"],
  ["-src_ip:10.0.0.0/8", "Not from this network"],
  ["ip:192.0.2.7", "This address, on either side"],
  ["http.hostname:*.example.com", "A wildcard"],
  ["flow.bytes_toclient:>=1000000", "A comparison"],
  ['"curl/8.5"', "Text in a name, URL, rule or payload"],
  ["event_type:dns | groupby src_ip", "Count by fields"],
] as const;

export function QueryHelp() {
  return (
    <Popover position="bottom-end" width={560} shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <ActionIcon variant="default" size={30} aria-label="Search help">
          <IconHelp size={16} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap={8}>
          <Title order={3}>Examples</Title>
          <Glossary entries={EXAMPLES} />
          <Title order={3} mt={6}>
            Fields
          </Title>
          <Fields />
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}

function Fields() {
  const fields = useQuery(fieldsQuery);
  const [wanted, setWanted] = useInputState("");
  const entries = (fields.data ?? [])
    .map(({ name, description }) => [name, description] as const)
    .filter((entry) => entry.join(" ").toLowerCase().includes(wanted.trim().toLowerCase()));
  return (
    <>
      <TextInput
        size="xs"
        aria-label="Find a field"
        placeholder="Find a field"
        value={wanted}
        onChange={setWanted}
      />
      <div className={classes.fields}>
        <Glossary entries={entries} />
        {entries.length === 0 && (
          <Text size="xs" c="dimmed">
            {fields.error?.message ?? (fields.isPending ? "Loading…" : "No field matches.")}
          </Text>
        )}
      </div>
    </>
  );
}

function Glossary({ entries }: { entries: readonly (readonly [string, string])[] }) {
  return (
    <dl className={classes.glossary}>
      {entries.map(([code, meaning]) => (
        <Fragment key={code}>
          <dt className="mono">{code}</dt>
          <dd>{meaning}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
