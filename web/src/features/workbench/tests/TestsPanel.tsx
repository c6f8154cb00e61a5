import { ActionIcon, Button, Group, Switch } from "@mantine/core";
import { IconChecklist, IconTrash } from "@tabler/icons-react";
import { useMutation, type UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { formatBytes } from "@/format/numbers";
import { formatMinutes } from "@/format/time";
import { visible } from "@/format/wireText";
import { FormDialog } from "@/ui/FormDialog";
import { Notice } from "@/ui/Notice";
import { notifyFailure } from "@/ui/notify";
import { Empty, Failed, Loading } from "@/ui/States";
import { Status } from "@/ui/Status";
import table from "@/ui/Table.module.css";
import { deleteTest } from "../api/deleteTest";
import { enforceTest } from "../api/enforceTest";
import type { RuleTest } from "../api/listTests";
import type { TestResult } from "../api/runTests";
import type { RuleName } from "../ruleNames";
import { Sentence } from "../Sentence";
import { onTest, opening, type ChangeView } from "../view";
import classes from "../Workbench.module.css";
import { MUST } from "./expectation";

interface Props {
  /** Without one, the tests of all rules are listed. */
  rule: RuleName | undefined;
  tests: UseQueryResult<RuleTest[]>;
  /** On the editor's text. */
  results: TestResult[] | undefined;
  failure: Error | null;
  running: boolean;
  onChange: ChangeView;
}

export function TestsPanel({ rule, tests, results, failure, running, onChange }: Props) {
  const [doomed, setDoomed] = useState<RuleTest>();
  const enforcing = useMutation({
    mutationFn: enforceTest,
    onError: (error) => notifyFailure("The test was not changed", error),
  });
  if (tests.error)
    return <Failed title="The tests can't be listed" error={tests.error} onRetry={tests.refetch} />;
  if (!tests.data) return <Loading rows={3} />;
  if (tests.data.length === 0)
    return (
      <Empty
        icon={IconChecklist}
        title={rule ? `Rule ${rule.sid} has no tests` : "No rule has tests"}
      >
        Under Explain, keep a capture or one flow as something that the rule must match, or must
        not. A deploy that would break a test is then refused.
      </Empty>
    );

  const outcome = (test: RuleTest) => {
    const result = results?.find((each) => each.test.id === test.id);
    if (!result) return <Status tone="waiting">{running ? "Running" : "Not run"}</Status>;
    return (
      <>
        <Status tone={result.passed ? "good" : "bad"}>{result.passed ? "Passes" : "Fails"}</Status>
        <small>
          <Sentence>{result.sentence}</Sentence>
        </small>
      </>
    );
  };
  return (
    <div className={classes.scroller}>
      {failure && (
        <div className={classes.toolbar}>
          <Notice tone="danger">{failure.message}</Notice>
        </div>
      )}
      <table className={table.table} aria-label="Tests">
        <thead>
          <tr>
            <th style={{ width: 140 }}>The rule</th>
            <th>Packets</th>
            <th>{rule ? "On this text" : "Rule"}</th>
            <th style={{ width: 80 }}>Enforced</th>
            <th style={{ width: 130 }} aria-label="Actions" />
          </tr>
        </thead>
        <tbody>
          {tests.data.map((test) => (
            <tr key={test.id}>
              <td>{MUST[test.expect]}</td>
              <td>
                {visible(test.name)}
                <small>
                  {formatBytes(test.size)}, kept by {visible(test.created_by)} at{" "}
                  {formatMinutes(test.created_at)} UTC
                </small>
              </td>
              <td>{rule ? outcome(test) : <span className="mono">{test.sid}</span>}</td>
              <td>
                <Switch
                  size="xs"
                  aria-label={`Enforce ${test.name}`}
                  checked={test.enforced}
                  onChange={() => enforcing.mutate({ id: test.id, enforced: !test.enforced })}
                />
              </td>
              <td>
                <Group gap={6} justify="end" wrap="nowrap">
                  <Button
                    variant="default"
                    size="compact-xs"
                    onClick={() => onChange({ ...onTest(test.id), ...(!rule && opening(test)) })}
                  >
                    Explain
                  </Button>
                  <ActionIcon aria-label={`Delete ${test.name}`} onClick={() => setDoomed(test)}>
                    <IconTrash size={15} />
                  </ActionIcon>
                </Group>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {doomed && (
        <FormDialog
          title={`Delete this test of rule ${doomed.sid}?`}
          action="Delete"
          danger
          onSubmit={() => deleteTest(doomed.id)}
          onClose={() => setDoomed(undefined)}
        >
          Its copy of “{visible(doomed.name)}” goes with it, and may be the last. To let a deploy
          through, it is enough to stop enforcing it.
        </FormDialog>
      )}
    </div>
  );
}
