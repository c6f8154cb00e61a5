/** What came of a deploy: the ruleset and the way back from it, or the tests that stopped it. */
import { Button, Group } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ApiError } from "@/api/problem";
import { sensorsQuery } from "@/api/sensors";
import { counted } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { Notice } from "@/ui/Notice";
import { notifyFailure } from "@/ui/notify";
import { newestRulesetQuery } from "./api/getNewestRuleset";
import { rollBack } from "./api/rollBack";
import type { TestResult } from "./api/runTests";
import { keyOf, type RuleName } from "./ruleNames";
import { Sentence } from "./Sentence";
import { MUST } from "./tests/expectation";
import { onTest, opening, type ChangeView } from "./view";
import classes from "./Workbench.module.css";

export interface Deployed {
  ruleset: number;
  how: "deploy" | "nothing" | "rollback";
}

const OUTCOMES = {
  deploy: "Deployed as",
  nothing: "Nothing has changed. This is in",
  rollback: "Rolled back, as",
};

interface Props {
  deployed: Deployed;
  onChange: (deployed: Deployed | undefined) => void;
}

export function DeployNotice({ deployed: { ruleset, how }, onChange }: Props) {
  const sensors = useQuery(sensorsQuery).data ?? [];
  const running = sensors.filter((sensor) => (sensor.ruleset.running ?? 0) >= ruleset).length;
  const newest = useQuery(newestRulesetQuery).data ?? ruleset;
  const undoing = useMutation({
    mutationFn: rollBack,
    onSuccess: (deployment) => onChange({ ruleset: deployment.ruleset.number, how: "rollback" }),
    onError: (error) => notifyFailure("Nothing was rolled back", error),
  });
  return (
    <Notice tone="success" onClose={() => onChange(undefined)}>
      <Group justify="space-between" wrap="nowrap" align="baseline">
        <span>
          {OUTCOMES[how]}{" "}
          <Link to="/rules/deploys" search={{ number: `${ruleset}` }} className={classes.link}>
            ruleset {ruleset}
          </Link>
          .{" "}
          {sensors.length > 0
            ? `Running on ${running} of ${counted(sensors.length, "sensor")}.`
            : "The next analysis uses it."}
        </span>
        {/* After a later deploy, going back would take that with it. */}
        {how === "deploy" && newest <= ruleset && (
          <Button
            variant="default"
            size="compact-xs"
            flex="none"
            loading={undoing.isPending}
            onClick={() => undoing.mutate(ruleset - 1)}
          >
            Roll back
          </Button>
        )}
      </Group>
    </Notice>
  );
}

interface RefusalProps {
  error: Error;
  /** Those in the editor. The test may be of another, which they bear on. */
  rules: RuleName[];
  onChange: ChangeView;
  onClose: () => void;
}

export function RefusalNotice({ error, rules, onChange, onClose }: RefusalProps) {
  const isHere = (rule: RuleName) => rules.map(keyOf).includes(keyOf(rule));
  const failed = (error instanceof ApiError && error.problem.failed_tests) as TestResult[] | false;
  if (!Array.isArray(failed))
    return (
      <Notice tone="danger" onClose={onClose}>
        {visible(error.message)}
      </Notice>
    );
  return (
    <Notice tone="danger" onClose={onClose}>
      <b>Nothing was deployed: {counted(failed.length, "test")} failed.</b> Change the rule, or
      under Tests stop enforcing the test.
      <ul className={classes.findings} aria-label="Failed tests">
        {failed.map(({ test, sentence }) => (
          <li key={test.id}>
            <span>
              Rule {test.sid} {MUST[test.expect].toLowerCase()} “{visible(test.name)}”.{" "}
              <Sentence>{sentence}</Sentence>
            </span>
            <Button
              variant="default"
              size="compact-xs"
              flex="none"
              onClick={() =>
                onChange({ ...onTest(test.id), ...(isHere(test) ? {} : opening(test)) })
              }
            >
              Explain
            </Button>
          </li>
        ))}
      </ul>
    </Notice>
  );
}
