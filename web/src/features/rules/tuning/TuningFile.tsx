import { Button, Group, Text } from "@mantine/core";
import { IconFileText } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { useRoleAtLeast } from "@/api/role";
import { counted } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { Empty } from "@/ui/States";
import { Status } from "@/ui/Status";
import { VirtualTable, type Column } from "@/ui/VirtualTable";
import classes from "./TuningFile.module.css";

type File = Schemas["TuningFileReport"];

interface Row {
  number: number;
  text: string;
  effect?: Schemas["TuningLine"];
}

const NAMING = "2019401, re:heartbleed, group:emerging-icmp or metadata: deployment perimeter";
const HELP: Record<File["name"], string> = {
  "disable.conf": `Each line turns rules off, as in ${NAMING}.`,
  "enable.conf": `Each line turns rules on, whatever disable.conf says, as in ${NAMING}.`,
  "drop.conf": `Each line sets rules to drop, as in ${NAMING}.`,
  "modify.conf": 'Each line edits rules, as in 2019401 "seconds \\d+" "seconds 3600".',
  "threshold.config":
    "Each line limits alerts, as in threshold gen_id 1, sig_id 2019401, type limit, track by_src, count 1, seconds 60.",
};

const COLUMNS: Column<Row>[] = [
  {
    title: "Line",
    width: 60,
    numeric: true,
    cell: ({ number }) => <span className="mono dimmed">{number}</span>,
  },
  {
    title: "Text",
    width: 400,
    grow: 2,
    cell: ({ text, effect }) => (
      <span className={effect ? "mono" : "mono dimmed"} title={visible(text)}>
        {visible(text)}
      </span>
    ),
  },
  { title: "Effect", width: 360, grow: 1, cell: ({ effect }) => effect && <Effect {...effect} /> },
];

function Effect({ problem, rules }: Schemas["TuningLine"]) {
  if (problem) return <Status tone="bad">{visible(problem)}</Status>;
  if (rules === 0) return <Status tone="warning">Applies to no rule</Status>;
  return <span className="dimmed">{counted(rules, "rule")}</span>;
}

interface Props {
  file: File;
  /** The line that a link pointed at. */
  marked: number;
  onSave: (text: string) => Promise<unknown>;
}

export function TuningFile({ file, marked, onSave }: Props) {
  const mayChange = useRoleAtLeast("analyst");
  const [draft, setDraft] = useState<string>();
  const [picked, setPicked] = useState({ over: marked, line: marked });
  const saving = useMutation({ mutationFn: onSave, onSuccess: () => setDraft(undefined) });
  const effects = new Map(file.lines.map((line) => [line.number, line]));
  const rows = file.text
    .split("\n")
    .slice(0, -1)
    .map((text, index) => ({ number: index + 1, text, effect: effects.get(index + 1) }));
  return (
    <>
      <Group px="md" py={8} gap={8} wrap="nowrap" className={classes.bar}>
        <Text c="dimmed" flex={1}>
          {HELP[file.name]}
        </Text>
        {draft === undefined ? (
          mayChange && (
            <Button variant="default" onClick={() => setDraft(file.text)}>
              Edit
            </Button>
          )
        ) : (
          <>
            <Button variant="default" onClick={() => setDraft(undefined)}>
              Cancel
            </Button>
            <Button loading={saving.isPending} onClick={() => saving.mutate(draft)}>
              Deploy
            </Button>
          </>
        )}
      </Group>
      {draft !== undefined ? (
        <textarea
          className={`mono ${classes.editor}`}
          aria-label={file.name}
          wrap="off"
          spellCheck={false}
          value={draft}
          onChange={(event) => setDraft(event.currentTarget.value)}
        />
      ) : rows.length === 0 ? (
        <Empty icon={IconFileText} title={`${file.name} is empty`}>
          Import the one that you have, or write it here with Edit.
        </Empty>
      ) : (
        <VirtualTable
          label={file.name}
          columns={COLUMNS}
          rows={rows}
          total={rows.length}
          rowKey={({ number }) => `${number}`}
          selected={`${picked.over === marked || !marked ? picked.line : marked}`}
          onSelect={(line) => setPicked({ over: marked, line: Number(line) })}
          onNearEnd={undefined}
        />
      )}
    </>
  );
}
