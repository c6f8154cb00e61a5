import { Checkbox, Group, NativeSelect, NumberInput, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { FormDialog } from "@/ui/FormDialog";
import type { RuleFilter } from "../rule";

type Change = Schemas["NewAdjustment"]["change"];
export type Kind = Change["kind"];

export const KINDS: Record<Kind, string> = {
  enable: "Enable",
  disable: "Disable",
  action: "Change the action",
  modify: "Modify",
  threshold: "Set a threshold",
};

const BLANK: Record<Kind, Change> = {
  enable: { kind: "enable" },
  disable: { kind: "disable" },
  action: { kind: "action", action: "drop" },
  modify: { kind: "modify", find: "", replace: "", regex: false },
  threshold: { kind: "threshold", type: "limit", track: "by_src", count: 1, seconds: 60 },
};

const RATES = [
  { value: "limit", label: "At most this many alerts" },
  { value: "threshold", label: "One alert for every this many matches" },
  { value: "both", label: "One alert, after this many matches" },
];

const TRACKS = [
  { value: "by_src", label: "Each source" },
  { value: "by_dst", label: "Each destination" },
  { value: "by_both", label: "Each pair of hosts" },
  { value: "by_flow", label: "Each flow" },
  { value: "by_rule", label: "All traffic" },
];

interface Props {
  kind: Kind;
  whom: string;
  matching?: RuleFilter;
  onSubmit: (change: Change, note: string) => Promise<unknown>;
  onClose: () => void;
}

export function TuneDialog({ kind, whom, matching, onSubmit, onClose }: Props) {
  const [change, setChange] = useState(BLANK[kind]);
  const [note, setNote] = useState("");
  const { state, action, min_hits, max_hits, min_cpu_seconds } = matching ?? {};
  const frozen = [state, action, min_hits, max_hits, min_cpu_seconds].some((v) => v !== undefined);
  return (
    <FormDialog
      title={`${KINDS[kind]}: ${whom}`}
      action="Deploy"
      onSubmit={() => onSubmit(change, note)}
      onClose={onClose}
    >
      <Fields change={change} amend={(values) => setChange({ ...change, ...values })} />
      <TextInput
        label="Reason"
        description="Shown with each rule, so that others know why."
        maxLength={500}
        data-autofocus
        value={note}
        onChange={(event) => setNote(event.currentTarget.value)}
      />
      {matching && (
        <Text size="xs" c="dimmed">
          {frozen
            ? "This applies to the rules that match now."
            : "This also applies to matching rules that an update brings later."}
        </Text>
      )}
    </FormDialog>
  );
}

function Fields({ change, amend }: { change: Change; amend: (values: object) => void }) {
  const bound = (name: string, value: string) => ({
    value,
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) =>
      amend({ [name]: currentTarget.value }),
  });
  switch (change.kind) {
    case "action":
      return (
        <NativeSelect
          label="Action"
          description="Sensors only watch: drop and reject mark the alert, and block nothing."
          data={["alert", "drop", "reject", "pass"]}
          {...bound("action", change.action)}
        />
      );
    case "modify": {
      const code = { classNames: { input: "mono" }, spellCheck: false };
      return (
        <>
          <TextInput
            label="Find"
            required
            data-autofocus
            {...code}
            {...bound("find", change.find)}
          />
          <TextInput label="Replace with" {...code} {...bound("replace", change.replace)} />
          <Checkbox
            label="A regular expression, with \1 for its first group"
            checked={change.regex}
            onChange={(event) => amend({ regex: event.currentTarget.checked })}
          />
        </>
      );
    }
    case "threshold":
      return (
        <>
          <NativeSelect label="Kind" data={RATES} {...bound("type", change.type)} />
          <Group grow gap={8}>
            {(["count", "seconds"] as const).map((name) => (
              <NumberInput
                key={name}
                label={name === "count" ? "How many" : "Within seconds"}
                min={1}
                allowDecimal={false}
                required
                defaultValue={change[name]}
                onChange={(value) => amend({ [name]: Number(value) })}
              />
            ))}
          </Group>
          <NativeSelect label="Counted for" data={TRACKS} {...bound("track", change.track)} />
        </>
      );
    default:
      return null;
  }
}
