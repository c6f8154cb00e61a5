import { Anchor } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { visible } from "@/format/wireText";
import { ruleKey } from "../rule";
import classes from "./Reasons.module.css";

interface Props {
  reasons: Schemas["Reason"][];
  onOpen: (key: string) => void;
}

/** What was done to a rule, in order, each with the way to its cause. */
export function Reasons({ reasons, onOpen }: Props) {
  return (
    <ol className={classes.reasons}>
      {reasons.map(({ sentence, file, line, text, adjustment, needed_by: needer }, index) => (
        <li key={index}>
          {visible(sentence)}{" "}
          {needer && (
            <Anchor component="button" inherit onClick={() => onOpen(ruleKey(needer))}>
              Open {ruleKey(needer)}
            </Anchor>
          )}
          {typeof adjustment === "number" && (
            <Anchor component={Link} to="/rules/tuning" inherit>
              Adjustment {adjustment}
            </Anchor>
          )}
          {file && text ? (
            <Link to="/rules/tuning" search={{ file, line: `${line}` }} className="mono">
              {visible(text)}
            </Link>
          ) : (
            file && (
              <small className="mono">
                {visible(file)}:{line}
              </small>
            )
          )}
        </li>
      ))}
    </ol>
  );
}
