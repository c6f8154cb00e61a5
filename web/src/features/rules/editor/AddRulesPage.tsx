import { Button, Group, Loader, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { useRef, useState } from "react";
import { counted } from "@/format/numbers";
import { Notice, Notices } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { addRules } from "../api/addRules";
import { validationQuery } from "../api/validateRules";
import { describeChanges } from "../changes";
import { FaultList } from "../FaultList";
import { faultsOf, type RuleFault } from "../rule";
import { keepDraft, readDraft } from "./draft";
import { RuleEditor, type RuleEditorHandle } from "./RuleEditor";

const TYPING_PAUSE = 350;
const NO_FAULTS: RuleFault[] = [];

export function AddRulesPage() {
  const navigate = useNavigate();
  const editor = useRef<RuleEditorHandle>(null);
  const [initialText] = useState(readDraft);
  const [text, setText] = useState(initialText);
  const [paused] = useDebouncedValue(text, TYPING_PAUSE);
  const blank = text.trim() === "";
  const check = useQuery({ ...validationQuery(text), enabled: !blank && paused === text });

  const saving = useMutation({
    mutationFn: addRules,
    onSuccess: async (changes) => {
      keepDraft("");
      notifications.show({
        title: `Rules saved: ${describeChanges(changes)}`,
        message: "The next analysis uses them. For a capture already here, choose “Analyse again”.",
        autoClose: 8000,
      });
      await navigate({ to: "/rules", search: { origin: "local" } });
    },
  });
  const refused = faultsOf(saving.error);
  const faults = blank ? NO_FAULTS : refused.length > 0 ? refused : check.data?.errors;
  const failure = saving.error ?? check.error;
  const ready = !blank && !faults?.length && !saving.isPending;

  const save = () => {
    if (ready) saving.mutate(text);
  };
  const change = (changed: string) => {
    setText(changed);
    keepDraft(changed);
    if (saving.isError) saving.reset();
  };
  return (
    <Page
      title="Add rules"
      parent={
        <Link to="/rules" activeOptions={{ exact: true }}>
          Rules
        </Link>
      }
      actions={
        <Button disabled={!ready} loading={saving.isPending} title="Ctrl+Enter" onClick={save}>
          Save rules
        </Button>
      }
    >
      <Text c="dimmed" mx="md" mt={-6} mb="sm">
        Suricata syntax, one rule a line; end a line with \ to continue it. Sids from 1000000 to
        1999999 are meant for local rules.
      </Text>
      <RuleEditor
        ref={editor}
        initialText={initialText}
        faults={faults}
        onChange={change}
        onSubmit={save}
      />
      <Notices>
        {faults?.length ? (
          <Notice tone="danger">
            <b>The engine found {counted(faults.length, "fault")}.</b>
            <FaultList faults={faults} onPick={(fault) => editor.current?.reveal(fault)} />
          </Notice>
        ) : failure ? (
          <Notice tone="danger">{failure.message}</Notice>
        ) : blank ? (
          <Text c="dimmed">The engine checks your rules as you type.</Text>
        ) : faults ? (
          <Notice tone="success">The engine finds no fault.</Notice>
        ) : (
          <Group gap={10} px={11} h={34} c="dimmed" role="status">
            <Loader size={14} color="gray" /> Checking…
          </Group>
        )}
      </Notices>
    </Page>
  );
}
