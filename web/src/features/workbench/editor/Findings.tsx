import { Button, UnstyledButton } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { counted } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { Notice } from "@/ui/Notice";
import { notifyFailure } from "@/ui/notify";
import type { Validation } from "../api/validateRules";
import classes from "../Workbench.module.css";
import { mended, type Fault } from "./mending";
import type { Place } from "./places";
import type { RuleEditorHandle } from "./RuleEditor";

const SHOWN = 20;
const LONGEST_FIX = 60;

interface Props {
  text: string;
  validation: Validation;
  editor: RuleEditorHandle;
}

/** What the engine says of the text: its faults, each with any fix, and its warnings. */
export function Findings({ text, validation: { errors, warnings }, editor }: Props) {
  const mending = useMutation({
    mutationFn: async (fault: Fault) => {
      const insert = await mended(text, fault);
      // What was typed meanwhile must not be lost.
      editor.edit((now) => (now.toString() === text ? { from: 0, to: now.length, insert } : []));
    },
    onError: (error) => notifyFailure("It was not fixed", error),
  });
  const fixButton = (fault: Fault) =>
    fault.fix && (
      <Button
        variant="default"
        size="compact-xs"
        flex="none"
        loading={mending.isPending}
        onClick={() => mending.mutate(fault)}
      >
        {fault.fix.text && fault.fix.text.length <= LONGEST_FIX ? (
          <>
            Change to&nbsp;<span className="mono">{visible(fault.fix.text)}</span>
          </>
        ) : (
          "Fix it"
        )}
      </Button>
    );
  const told = (finding: Place & { message: string }) => (
    <UnstyledButton fz="sm" onClick={() => editor.reveal(finding)}>
      <span className="mono dimmed">
        Line {finding.line}, column {finding.column}:
      </span>{" "}
      {visible(finding.message)}
    </UnstyledButton>
  );
  const rest = (all: unknown[]) =>
    all.length > SHOWN && <li>And {counted(all.length - SHOWN, "other")}.</li>;
  return (
    <>
      {errors.length > 0 && (
        <Notice tone="danger">
          <ul className={classes.findings} aria-label="Faults">
            {errors.slice(0, SHOWN).map((fault, index) => (
              <li key={index}>
                {told(fault)} {fixButton(fault)}
              </li>
            ))}
            {rest(errors)}
          </ul>
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice tone="warning">
          <ul className={classes.findings} aria-label="Warnings">
            {warnings.slice(0, SHOWN).map((warning, index) => (
              <li key={index}>{told(warning)}</li>
            ))}
            {rest(warnings)}
          </ul>
        </Notice>
      )}
    </>
  );
}
