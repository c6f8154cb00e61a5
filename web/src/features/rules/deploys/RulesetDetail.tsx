import { Button, Group, Stack, Tabs, Text, Title } from "@mantine/core";
import { IconArrowBackUp, IconDownload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useRoleAtLeast } from "@/api/role";
import type { Sensor } from "@/api/sensors";
import { formatCount } from "@/format/numbers";
import { formatSeconds } from "@/format/time";
import { visible } from "@/format/wireText";
import { notifyFailure } from "@/ui/notify";
import { CountedTab, TabList } from "@/ui/Tabs";
import { rollBack } from "../api/rollBack";
import { CHANGE_KINDS, newsOf } from "../Outcome";
import type { Ruleset } from "../rule";
import { Changes } from "./Changes";
import classes from "./Deploys.module.css";
import { parseDeploysView, type DeploysView } from "./view";

interface Props {
  ruleset: Ruleset;
  newest: number;
  oldest: number;
  runningOn: Sensor[];
  kind: DeploysView["kind"];
  onChange: (view: DeploysView) => void;
}

export function RulesetDetail({ ruleset, newest, oldest, runningOn, kind, onChange }: Props) {
  const mayChange = useRoleAtLeast("analyst");
  const { number, totals, notes } = ruleset;
  const target = number === newest ? number - 1 : number;
  const rollback = useMutation({
    mutationFn: () => rollBack(target),
    onSuccess: () => onChange({}),
    onError: (error) => notifyFailure("Nothing was rolled back", error),
  });
  const shownKind = kind ?? CHANGE_KINDS.find((each) => newsOf(totals)[each] > 0) ?? "changed";
  const [read, running, disabled, superseded, rejected, before, added, removed] = [
    totals.read,
    totals.running,
    totals.disabled,
    totals.superseded,
    totals.rejected,
    totals.running - totals.added + totals.removed,
    totals.added,
    totals.removed,
  ].map(formatCount);
  return (
    <>
      <Stack p="md" pb={6} gap="sm" component="section" aria-label="Ruleset">
        <Group gap={8} wrap="nowrap" align="flex-start">
          <Stack gap={0} flex={1} style={{ overflowWrap: "anywhere" }}>
            <Title order={2}>
              Ruleset {number}: {visible(ruleset.summary)}
            </Title>
            <Text c="dimmed">
              By {ruleset.author ?? "Linsang"} at {formatSeconds(ruleset.created_at)} UTC
            </Text>
          </Stack>
          <Button
            component="a"
            href={`/api/v1/rulesets/${number}/rules`}
            download
            variant="default"
            leftSection={<IconDownload size={15} />}
          >
            Download
          </Button>
          {mayChange && target >= oldest && (
            <Button
              variant="default"
              leftSection={<IconArrowBackUp size={15} />}
              loading={rollback.isPending}
              onClick={() => rollback.mutate()}
            >
              Roll back to {target}
            </Button>
          )}
        </Group>
        <dl className={classes.totals}>
          <dt>Running</dt>
          <dd>
            <b>{running}</b> = {before} before + {added} added − {removed} removed
            {totals.silent > 0 && `; ${formatCount(totals.silent)} silently, for flowbits`}
          </dd>
          <dt>In the sources</dt>
          <dd>
            <b>{read}</b> = {running} running + {disabled} disabled + {superseded} superseded +{" "}
            {rejected} rejected
          </dd>
          {runningOn.length > 0 && (
            <>
              <dt>On sensors</dt>
              <dd>{runningOn.map(({ name }) => name).join(", ")}</dd>
            </>
          )}
          {notes.length > 0 && (
            <>
              <dt>Also</dt>
              <dd>
                <Stack gap={0} mah={120} style={{ overflowY: "auto" }}>
                  {notes.map((note) => (
                    <span key={note}>{visible(note)}</span>
                  ))}
                </Stack>
              </dd>
            </>
          )}
        </dl>
      </Stack>
      <Tabs
        value={shownKind}
        onChange={(tab) => onChange(parseDeploysView({ number: `${number}`, kind: tab }))}
      >
        <TabList label="Changes">
          {CHANGE_KINDS.map((each) => (
            <CountedTab key={each} value={each} count={totals[each]}>
              {each.charAt(0).toUpperCase() + each.slice(1)}
            </CountedTab>
          ))}
        </TabList>
      </Tabs>
      <Changes key={shownKind} number={number} kind={shownKind} news={newsOf(totals)[shownKind]} />
    </>
  );
}
