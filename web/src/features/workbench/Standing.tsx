import { Anchor, Group, Loader } from "@mantine/core";
import { counted } from "@/format/numbers";
import { Status } from "@/ui/Status";
import type { StoredRule } from "./api/getRule";
import type { TestResult } from "./api/runTests";
import type { Validation } from "./api/validateRules";
import { TraceLegend, type RuleEditorHandle } from "./editor/RuleEditor";
import { revision, type WrittenRule } from "./ruleNames";
import classes from "./Workbench.module.css";

interface Props {
  blank: boolean;
  validation: Validation | undefined;
  rule: WrittenRule | undefined;
  /** Null if no rule has its sid, and undefined while that is not known. */
  stored: StoredRule | null | undefined;
  /** The text holds no other rule. */
  alone: boolean;
  /** The text bears the marks of a trace. */
  traced: boolean;
  results: TestResult[] | undefined;
  editor: RuleEditorHandle;
}

/** The line under the editor: whether the text is valid, passes its tests, and is deployed. */
export function Standing(props: Props) {
  const { blank, validation, rule, stored, alone, traced, results, editor } = props;
  const failed = results?.filter(({ passed }) => !passed).length;
  const action = (label: string, edit: Parameters<RuleEditorHandle["edit"]>[0]) => (
    <Anchor component="button" fz="xs" c="var(--accent)" onClick={() => editor.edit(edit)}>
      {label}
    </Anchor>
  );
  return (
    <div className={classes.standing} role="status" aria-label="The rule's standing">
      {blank ? (
        "The engine checks the text as you type."
      ) : !validation ? (
        <Group gap={7} wrap="nowrap">
          <Loader size={13} color="gray" /> Checking…
        </Group>
      ) : validation.valid ? (
        <Status tone="good">The engine finds no fault</Status>
      ) : (
        validation.errors.length > 0 && (
          <Status tone="bad">{counted(validation.errors.length, "fault")}</Status>
        )
      )}
      {!!results?.length &&
        (failed ? (
          <Status tone="bad">
            {failed} of {counted(results.length, "test")} failing
          </Status>
        ) : (
          <Status tone="good">{counted(results.length, "test")} passing</Status>
        ))}
      {traced && <TraceLegend />}
      <Group gap={12} ml="auto" wrap="nowrap">
        {!rule || stored === undefined ? null : stored === null ? (
          `Rule ${rule.sid} is not deployed`
        ) : [stored.text, stored.original_text].includes(rule.text) ? (
          `Rule ${rule.sid} is ${stored.state === "enabled" ? "deployed" : "stored, and off,"} as it stands here`
        ) : (
          <>
            Differs from rev {stored.rev} of rule {rule.sid}, which it would replace
            {alone &&
              rule.rev <= stored.rev &&
              action(
                `Make it rev ${stored.rev + 1}`,
                (document) => revision(document.toString(), stored.rev + 1) ?? [],
              )}
            {alone &&
              action("Load the stored text", ({ length }) => ({
                from: 0,
                to: length,
                insert: stored.text,
              }))}
          </>
        )}
      </Group>
    </div>
  );
}
