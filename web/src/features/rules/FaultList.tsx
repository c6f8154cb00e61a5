import { Anchor, UnstyledButton } from "@mantine/core";
import { useState } from "react";
import { formatCount } from "@/format/numbers";
import { visible } from "@/format/wireText";
import classes from "./FaultList.module.css";
import type { RuleFault } from "./rule";

const STEP = 500;

interface Props {
  faults: RuleFault[];
  /** Makes each fault a button, for going to it. */
  onPick?: (fault: RuleFault) => void;
}

export function FaultList({ faults, onPick }: Props) {
  const [shown, setShown] = useState(STEP);
  if (faults.length === 0) return null;
  return (
    <ul className={classes.faults} aria-label="Refused rules">
      {faults.slice(0, shown).map((fault, index) => {
        const { file, line, column, message } = fault;
        const content = (
          <>
            <span className="mono dimmed">
              {file ? `${visible(file)}:${line}:${column}` : `Line ${line}, column ${column}`}
            </span>{" "}
            {visible(message)}
          </>
        );
        return (
          <li key={index}>
            {onPick ? (
              <UnstyledButton onClick={() => onPick(fault)}>{content}</UnstyledButton>
            ) : (
              content
            )}
          </li>
        );
      })}
      {faults.length > shown && (
        <li>
          <Anchor component="button" onClick={() => setShown(shown + STEP)}>
            Show more of the other {formatCount(faults.length - shown)}
          </Anchor>
        </li>
      )}
    </ul>
  );
}
