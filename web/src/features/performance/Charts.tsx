/** Long periods come from the ledger, by the minute. A sensor's last hour is known more finely. */
import type { Schemas } from "@/api/client";
import { formatDuration } from "@/format/time";
import { LineChart, type Measure, type Period } from "./LineChart";
import { MEASURES } from "./measures";
import { countsOf, ofBacklog, ofMoments, ratesOf, refined, type Span } from "./spans";

type Moment = Schemas["Moment"];

const FINE_PERIOD = 2 * 3_600_000;
const FINE = "5 s steps";
const ONLY_AN_HOUR = "Nothing in this period. It is kept for an hour, while the server runs.";

interface Props {
  period: Period;
  ledger: Schemas["LedgerPeriod"];
  /** When the ledger was read. */
  now: number;
  /** Of the sensor, if one is chosen. */
  moments: Moment[] | undefined;
  worker: string | undefined;
  backlog: Schemas["BacklogHistory"] | undefined;
}

function loads({ workers }: Moment): number[] | undefined {
  const cpus = Object.values(workers).map(({ cpu }) => cpu);
  if (cpus.length === 0) return undefined;
  return [Math.max(...cpus), cpus.reduce((sum, cpu) => sum + cpu) / cpus.length];
}

export function Charts({ period, ledger, now, moments, worker, backlog }: Props) {
  const step = formatDuration(ledger.step_seconds * 1000);
  const chart = (measure: Measure, spans: Span[], note = FINE, blank = ONLY_AN_HOUR) => (
    <LineChart measure={measure} period={period} spans={spans} note={note} blank={blank} />
  );
  const coarse = (measure: Measure, spans: Span[], note = `${step} steps`) =>
    chart(measure, spans, note, "No sensor has reported a whole minute of this period.");
  const fine = (name: keyof Schemas["Rates"]) =>
    ofMoments(moments ?? [], ({ total, workers }) => {
      const rates = worker ? workers[worker] : total;
      return rates && [rates[name]];
    });

  if (worker)
    return (
      <>
        {chart(MEASURES.bits, fine("bits"))}
        {chart(MEASURES.packets, fine("packets"))}
        {chart(MEASURES.flows, fine("flows"))}
        {chart(MEASURES.workerDrops, fine("ring_drops"))}
        {chart(MEASURES.workerCpu, fine("cpu"))}
        {chart(MEASURES.gaps, fine("reassembly_gaps"))}
      </>
    );

  const traffic = (name: "bits" | "packets") => {
    const minutes = ratesOf(ledger, now, ({ packets }) => [
      name === "bits" ? packets.bytes_analysed * 8 : packets.analysed,
    ]);
    const latest = period.end - period.start <= FINE_PERIOD ? fine(name) : [];
    if (!latest.some(({ start }) => start < period.end)) return coarse(MEASURES[name], minutes);
    return coarse(MEASURES[name], refined(minutes, latest), `5 s to ${step} steps`);
  };
  const drops = countsOf(ledger, ({ packets: { dropped_by: by } }) => [
    by.ring,
    by.interface,
    by.offline,
  ]);
  return (
    <>
      {traffic("bits")}
      {traffic("packets")}
      {coarse(MEASURES.drops, drops, `packets in each ${step}`)}
      {moments && (
        <>
          {chart(MEASURES.flows, fine("flows"))}
          {chart(MEASURES.cpu, ofMoments(moments, loads), "share of a core")}
          {chart(
            MEASURES.memory,
            ofMoments(moments, (moment) => [moment.resident_bytes, moment.reassembly_bytes]),
          )}
          {chart(MEASURES.gaps, fine("reassembly_gaps"))}
        </>
      )}
      {coarse(
        MEASURES.events,
        ratesOf(ledger, now, ({ events }) => [events.stored, events.made]),
        `events, ${step} steps`,
      )}
      {backlog?.samples && (
        <>
          {chart(
            MEASURES.backlog,
            ofBacklog(backlog, ({ messages }) => messages),
            "all sensors",
          )}
          {chart(
            MEASURES.lag,
            ofBacklog(backlog, (sample) => sample.lag_seconds * 1000),
            "all sensors",
          )}
        </>
      )}
    </>
  );
}
