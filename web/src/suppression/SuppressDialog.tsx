import {
  Anchor,
  Button,
  Group,
  Input,
  Modal,
  SegmentedControl,
  Stack,
  TextInput,
  type TextInputProps,
} from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { visible } from "@/format/wireText";
import { Notice } from "@/ui/Notice";
import { createSuppression } from "./api/createSuppression";
import { Preview } from "./Preview";
import classes from "./Suppress.module.css";
import { conditionsOf, daysOf, LISTS, TERMS, type Draft, type Suppression } from "./suppression";

interface Props {
  start: Draft;
  /** The alert that it is made from: its values are a click away. */
  alert?: Draft & { signature: string };
  onMade: (suppression: Suppression) => void;
  onClose: () => void;
}

const MONO = { input: { fontFamily: "var(--mantine-font-family-monospace)" } };
const HINTS = {
  source: "Any. Or 10.0.0.5, 10.1.0.0/16",
  destination: "Any",
  hostname: "Any. A name covers all under it",
};
const BAD_RULE = "A rule is a number such as 2001219, or gid:sid.";

/** The conditions, beside what they would have done. It is open while it is mounted. */
export function SuppressDialog({ start, alert, onMade, onClose }: Props) {
  const [draft, setDraft] = useState(start);
  const [reason, setReason] = useInputState(alert ? "Expected traffic" : "");
  const [term, setTerm] = useState("30");
  const conditions = conditionsOf(draft);
  const making = useMutation({
    mutationFn: createSuppression,
    onSuccess: (made) => {
      onMade(made);
      onClose();
    },
  });
  const set = (name: keyof Draft, text: string) => {
    making.reset();
    setDraft({ ...draft, [name]: text });
  };
  const field = (name: keyof Draft): TextInputProps => ({
    value: draft[name],
    styles: MONO,
    spellCheck: false,
    inputWrapperOrder: ["label", "input", "description", "error"],
    onChange: (event) => set(name, event.currentTarget.value),
    description: alert?.[name] && !draft[name].trim() && (
      <Anchor component="button" type="button" inherit onClick={() => set(name, alert[name])}>
        Only {visible(alert[name])}
      </Anchor>
    ),
  });
  const title = alert && draft.rule === alert.rule ? `“${visible(alert.signature)}”` : "alerts";

  return (
    <Modal opened size={880} title={`Suppress ${title}`} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (conditions && !making.isPending)
            making.mutate({ ...conditions, reason, days: daysOf(term) });
        }}
      >
        <div className={classes.layout}>
          <Stack gap="xs" mih={400}>
            <TextInput
              label="Rule"
              placeholder="Every rule. Or a sid"
              data-autofocus={alert ? undefined : true}
              error={!conditions && BAD_RULE}
              {...field("rule")}
            />
            {LISTS.map(({ name, label }) => (
              <TextInput key={name} label={label} placeholder={HINTS[name]} {...field(name)} />
            ))}
            <TextInput
              label="Reason"
              required
              withAsterisk={false}
              maxLength={2000}
              data-autofocus={alert ? true : undefined}
              value={reason}
              onChange={setReason}
              onFocus={(event) => event.currentTarget.select()}
            />
            <Input.Wrapper label="Lasts">
              <SegmentedControl
                fullWidth
                size="xs"
                aria-label="Lasts"
                data={TERMS}
                value={term}
                onChange={setTerm}
              />
            </Input.Wrapper>
          </Stack>
          <Preview draft={draft} />
        </div>
        <Stack gap="sm" mt="sm">
          {making.error && <Notice tone="danger">{visible(making.error.message)}</Notice>}
          <Group gap={8}>
            <Input.Description flex={1}>
              The sensors keep these alerts back from now on. Those that are stored stay.
            </Input.Description>
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={making.isPending}>
              Suppress
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
