import { Button, MultiSelect, Progress, Text } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { hasStatus } from "@/api/problem";
import { sensorsQuery } from "@/api/sensors";
import { formatShare } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { Notice, Notices } from "@/ui/Notice";
import { notifyFailure } from "@/ui/notify";
import { Empty, Failed, Loading } from "@/ui/States";
import { TimeRange } from "@/ui/TimeRange";
import { resolveRange, type Range } from "@/url/timeRange";
import { cancelBacktest } from "../api/cancelBacktest";
import { backtestQuery, isRunning } from "../api/getBacktest";
import { capturesQuery } from "../api/listInvestigations";
import { startBacktest } from "../api/startBacktest";
import type { ChangeView, WorkbenchView } from "../view";
import classes from "../Workbench.module.css";
import { Results } from "./Results";

/** Without a sensor, so many of the newest investigations are chosen at first. */
const RECENT = 3;

interface Props {
  /** A rule or a feed. Undefined while the engine has not accepted the text. */
  subject: Pick<Schemas["NewBacktest"], "text" | "sid" | "gid" | "feed"> | undefined;
  /** The editor's. */
  text?: string;
  view: WorkbenchView;
  onChange: ChangeView;
}

const sensorKey = (name: string) => `sensor ${name}`;
const captureKey = (id: string) => `investigation ${id}`;
const ofKind = (keys: string[], prefix: string) =>
  keys.flatMap((key) => (key.startsWith(prefix) ? [key.slice(prefix.length)] : []));

export function BacktestPanel({ subject, text, view, onChange }: Props) {
  const sensors = useQuery(sensorsQuery).data?.map(({ name }) => name) ?? [];
  const captures = useQuery(capturesQuery).data ?? [];
  const query = useQuery({ ...backtestQuery(view.backtest ?? ""), enabled: !!view.backtest });
  const backtest = query.data;

  const [picked, setPicked] = useState<string[]>();
  const [range, setRange] = useState<Range>({ from: "now-24h" });
  const usual = () => {
    if (backtest)
      return backtest.traffic.map((t) =>
        t.sensor ? sensorKey(t.sensor) : captureKey(t.investigation ?? ""),
      );
    if (view.sensor) return [sensorKey(view.sensor)];
    const recent = captures.slice(0, sensors.length ? 0 : RECENT).map(({ id }) => id);
    const ids = new Set([view.investigation ?? [], recent].flat());
    return [...sensors.map(sensorKey), ...[...ids].map(captureKey)];
  };
  const groups = [
    {
      group: "Sensors' stored packets",
      items: sensors.map((name) => ({ value: sensorKey(name), label: name })),
    },
    {
      group: "Investigations",
      items: captures.map(({ id, name }) => ({ value: captureKey(id), label: visible(name) })),
    },
  ];
  const offered = groups.flatMap(({ items }) => items.map(({ value }) => value));
  const chosen = (picked ?? usual()).filter((key) => offered.includes(key));
  const traffic = {
    sensors: ofKind(chosen, sensorKey("")),
    investigations: ofKind(chosen, captureKey("")),
  };

  const starting = useMutation({
    mutationFn: () => startBacktest({ ...subject, ...traffic, ...resolveRange(range, Date.now()) }),
    onSuccess: ({ id }) => onChange({ tab: "backtest", backtest: id }, { replace: true }),
  });
  const cancelling = useMutation({
    mutationFn: cancelBacktest,
    onError: (error) => notifyFailure("It was not cancelled", error),
  });
  const name = view.feed ? "preview" : "backtest";
  return (
    <>
      <div className={classes.toolbar}>
        <MultiSelect
          size="xs"
          miw={380}
          maw="55%"
          aria-label="Traffic to test on"
          placeholder={chosen.length ? undefined : "Choose sensors and investigations"}
          searchable
          nothingFoundMessage="No sensor or investigation with packets is listed."
          data={groups}
          value={chosen}
          onChange={setPicked}
        />
        {traffic.sensors.length > 0 && <TimeRange range={range} onChange={setRange} />}
        {backtest && isRunning(backtest) ? (
          <>
            <Button variant="default" onClick={() => cancelling.mutate(backtest.id)}>
              Cancel
            </Button>
            <Progress flex={1} size="sm" aria-label="Progress" value={100 * backtest.progress} />
            <Text size="xs" c="dimmed">
              {backtest.state === "queued"
                ? "Waiting for its turn"
                : formatShare(backtest.progress)}
            </Text>
          </>
        ) : (
          <Button
            variant={view.feed ? "filled" : "default"}
            disabled={!subject || chosen.length === 0}
            loading={starting.isPending}
            onClick={() => starting.mutate()}
          >
            Run the {name}
          </Button>
        )}
      </div>
      <Notices>
        {starting.error && <Notice tone="danger">{starting.error.message}</Notice>}
        {backtest?.error && <Notice tone="danger">{visible(backtest.error)}</Notice>}
        {backtest?.state === "cancelled" && (
          <Notice tone="warning">
            It was cancelled. Only the traffic that was finished counts.
          </Notice>
        )}
        {backtest && text !== undefined && backtest.text !== text && (
          <Notice tone="warning">These figures are of another text than the editor's.</Notice>
        )}
      </Notices>
      {query.error && !hasStatus(query.error, 404) ? (
        <Failed title={`The ${name} can't be shown`} error={query.error} onRetry={query.refetch} />
      ) : backtest && !query.error ? (
        <Results backtest={backtest} onChange={onChange} />
      ) : query.isLoading ? (
        <Loading rows={4} />
      ) : (
        <Empty
          icon={IconHistory}
          title={view.feed ? "What would the update change?" : "What would it have found?"}
        >
          {query.error?.message}{" "}
          {view.feed
            ? "A preview fetches the feed, and reads kept packets with the rules as they are and as they would be."
            : "A backtest runs the rule on kept packets, and counts its alerts, its hosts and its cost."}{" "}
          It deploys nothing, raises no alert, and runs at the lowest priority.
        </Empty>
      )}
    </>
  );
}
