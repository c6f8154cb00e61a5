import { Anchor } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { counted, formatBytes, formatCount } from "@/format/numbers";
import { formatDuration, formatSeconds, formatSpan, parseTime } from "@/format/time";
import { visible } from "@/format/wireText";
import { Blank, Dashboard, Panel, Ranking, Wide } from "@/ui/Dashboard";
import figures from "@/ui/Figures.module.css";
import { isRunning, type Backtest } from "../api/getBacktest";
import { formatEnds } from "../ends";
import type { ChangeView } from "../view";
import classes from "./Backtest.module.css";
import { Changes } from "./Changes";

const TOP_HOSTS = 8;

interface Props {
  backtest: Backtest;
  onChange: ChangeView;
}

export function Results({ backtest, onChange }: Props) {
  const { effect } = backtest;
  const hasFigures = backtest.traffic.some(({ done }) => done);
  return (
    <Dashboard>
      {hasFigures && (
        <Wide>
          <Totals backtest={backtest} />
        </Wide>
      )}
      {hasFigures && effect && <Changes rules={effect.rules} />}
      <Panel title="Traffic" columns={12}>
        <TrafficTable backtest={backtest} />
      </Panel>
      {!effect && backtest.alerts > 0 && (
        <>
          <Panel title="First alerts" columns={8} narrow={12}>
            <Samples backtest={backtest} onChange={onChange} />
          </Panel>
          <Panel title="Hosts" columns={4} narrow={12}>
            <Hosts title="Sources" hosts={backtest.sources} backtest={backtest} />
            <Hosts title="Destinations" hosts={backtest.destinations} backtest={backtest} />
          </Panel>
        </>
      )}
    </Dashboard>
  );
}

function Totals({ backtest: { traffic, alerts, cost, effect } }: { backtest: Backtest }) {
  const sum = (figure: "bytes" | "packets" | "flows") =>
    traffic.reduce((total, each) => total + each[figure], 0);
  const time = (seconds: number) => formatDuration(1000 * seconds);
  const tile = (label: string, figure: string, note: ReactNode) => (
    <div role="group" aria-label={label}>
      <span>{label}</span> <b>{figure}</b> <small>{note}</small>
    </div>
  );
  const withheld = cost.matches - alerts;
  return (
    <section className={classes.totals} aria-label="Totals">
      {effect ? (
        <>
          {tile(
            "Alerts gained",
            formatCount(effect.gained),
            `${counted(alerts, "alert")} after it`,
          )}
          {tile(
            "Alerts lost",
            formatCount(effect.lost),
            `${counted(alerts + effect.lost - effect.gained, "alert")} before it`,
          )}
          {tile(
            "Cost of the rules",
            time(cost.cpu_seconds),
            `${time(effect.cost_before.cpu_seconds)} before it`,
          )}
        </>
      ) : (
        <>
          {tile(
            "Alerts",
            formatCount(alerts),
            withheld > 0
              ? `and ${counted(withheld, "match", "matches")} kept back`
              : "no match kept back",
          )}
          {tile(
            "Cost",
            time(cost.cpu_seconds),
            `of processor time, in ${counted(cost.checks, "check")}`,
          )}
        </>
      )}
      {tile(
        "Traffic read",
        formatBytes(sum("bytes")),
        `${counted(sum("packets"), "packet")}, ${counted(sum("flows"), "flow")}`,
      )}
    </section>
  );
}

const NUMERIC = {
  Packets: ({ packets }) => formatCount(packets),
  Size: ({ bytes }) => formatBytes(bytes),
  Alerts: ({ alerts }) => formatCount(alerts),
  Sources: ({ sources }) => formatCount(sources),
  Destinations: ({ destinations }) => formatCount(destinations),
} satisfies Record<string, (traffic: Backtest["traffic"][number]) => string>;

function TrafficTable({ backtest }: { backtest: Backtest }) {
  const period = ({
    done,
    first_packet: first,
    last_packet: last,
    problem,
  }: Backtest["traffic"][number]) => {
    if (first && last) return formatSpan(parseTime(first), parseTime(last));
    if (done) return "No packets are stored for that time, so this says nothing.";
    return problem ? "" : isRunning(backtest) ? "Not finished yet" : "Not read";
  };
  return (
    <table className={figures.figures}>
      <thead>
        <tr>
          <th style={{ width: "22%" }}>From</th>
          <th>Period</th>
          {Object.keys(NUMERIC).map((title) => (
            <th key={title} style={{ width: 90 }} data-numeric>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {backtest.traffic.map((each) => (
          <tr key={each.investigation ?? each.sensor}>
            <td>
              {each.sensor && <span className="dimmed">Sensor </span>}
              {visible(each.name)}
            </td>
            <td>
              {period(each)} <span className={classes.problem}>{visible(each.problem ?? "")}</span>
            </td>
            {Object.entries(NUMERIC).map(([title, figure]) => (
              <td key={title} data-numeric>
                {each.done ? figure(each) : "–"}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Samples({ backtest, onChange }: Props) {
  const explain = (investigation: string, flow: number) =>
    onChange({ tab: "explain", investigation, flow: `${flow}`, test: undefined });
  return (
    <table className={figures.figures}>
      <thead>
        <tr>
          <th style={{ width: 150 }}>Time (UTC)</th>
          <th>Flow</th>
          <th>About</th>
          <th style={{ width: 60 }} aria-label="Actions" />
        </tr>
      </thead>
      <tbody>
        {backtest.samples.map(({ investigation, flow_id, ...hit }, at) => (
          <tr key={at}>
            <td className="mono">{visible(formatSeconds(hit.timestamp))}</td>
            <td className="mono">{visible(formatEnds(hit))}</td>
            <td className="mono">{visible(hit.subject ?? hit.app_proto ?? "")}</td>
            <td data-numeric>
              {investigation && flow_id ? (
                <Anchor
                  component="button"
                  fz="xs"
                  c="var(--accent)"
                  onClick={() => explain(investigation, flow_id)}
                >
                  Explain
                </Anchor>
              ) : null}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface HostsProps {
  title: string;
  hosts: Backtest["sources"];
  backtest: Backtest;
}

function Hosts({ title, hosts, backtest }: HostsProps) {
  const seenIn = (address: string) =>
    backtest.samples.find((hit) => [hit.src_ip, hit.dest_ip].includes(address)) ??
    backtest.traffic.find(({ alerts }) => alerts > 0);
  const items = hosts
    .slice(0, TOP_HOSTS)
    .map(({ address, alerts }) => ({ value: address, count: alerts }));
  return (
    <div className={classes.hosts} role="group" aria-label={title}>
      <h3>{title}</h3>
      {items.length === 0 && <Blank>The alerts have no addresses.</Blank>}
      <Ranking items={items}>
        {({ value: address }) => (
          <Link
            to="/hosts/$address"
            params={{ address }}
            search={{ investigation: seenIn(address)?.investigation ?? undefined }}
            className="mono"
          >
            {visible(address)}
          </Link>
        )}
      </Ranking>
    </div>
  );
}
