/** The ledger from wire to index, as a band that narrows wherever something leaves it. */
import type { Schemas } from "@/api/client";
import { formatBytes, formatCount, formatPercent } from "@/format/numbers";
import { formatDuration, parseTime } from "@/format/time";
import { visible } from "@/format/wireText";
import { Status } from "@/ui/Status";
import classes from "./LedgerPicture.module.css";

type Stage = Schemas["Stage"];

interface Leak {
  count: number;
  cause: string;
  /** It is late, and not lost. */
  waits?: boolean;
}

interface Station {
  name: string;
  stages: Stage["name"][];
  figure: number;
  unit: string;
  /** What came in, and the whole that the band's full width stands for. */
  entering: number;
  whole: number;
  leaks: Leak[];
}

function stations({ packets, events }: Schemas["Figures"], kafka: boolean): Station[] {
  const { ring, interface: card, offline } = packets.dropped_by;
  return [
    {
      name: "Wire",
      stages: [],
      figure: packets.seen,
      unit: "packets seen",
      entering: packets.seen,
      whole: packets.seen,
      leaks: [
        { count: card, cause: "dropped by the card" },
        { count: offline, cause: "missed while offline" },
      ],
    },
    {
      name: "Engine",
      stages: ["sensor"],
      figure: packets.analysed,
      unit: `packets analysed, ${formatBytes(packets.bytes_analysed)}`,
      entering: packets.analysed + ring,
      whole: packets.seen,
      leaks: [{ count: ring, cause: "found the ring full" }],
    },
    {
      name: "Spool",
      stages: ["spool"],
      figure: events.made,
      unit: "events made",
      entering: events.made,
      whole: events.made,
      leaks: [{ count: events.lost_by.spool, cause: "found the spool full" }],
    },
    {
      name: kafka ? "Kafka, indexers" : "Indexer",
      stages: ["kafka", "indexer"],
      figure: events.stored + events.rejected,
      unit: "events delivered",
      entering: events.made - events.lost_by.spool,
      whole: events.made,
      leaks: [
        { count: events.queued, cause: "still queued", waits: true },
        { count: events.lost_by.unaccounted, cause: "unaccounted for" },
      ],
    },
    {
      name: "Store",
      stages: ["store", "disk"],
      figure: events.stored,
      unit: "events stored",
      entering: events.stored + events.rejected,
      whole: events.made,
      leaks: [{ count: events.rejected, cause: "rejected" }],
    },
  ];
}

interface Props {
  ledger: Schemas["LedgerPeriod"];
  /** As they are now. Empty if that is not known. */
  stages: Stage[];
}

export function LedgerPicture({ ledger, stages }: Props) {
  const kafka = stages.some(({ name }) => name === "kafka");
  return (
    <>
      <ol className={classes.picture}>
        {stations(ledger.totals, kafka).map((station) => (
          <li key={station.name} aria-label={station.name}>
            <header>
              {station.name}
              <Standing stages={stages.filter(({ name }) => station.stages.includes(name))} />
            </header>
            <p className={classes.figure}>
              <b>{formatCount(station.figure)}</b> <span>{station.unit}</span>
            </p>
            <Band station={station} />
            {station.leaks.map(({ count, cause, waits }) => (
              <p
                key={cause}
                className={classes.leak}
                data-tone={count > 0 && (waits ? "waits" : "lost")}
              >
                <b>{formatCount(count)}</b> {cause}
                {count > 0 && ` (${formatPercent(count / station.whole)})`}
              </p>
            ))}
            <Backlog
              stage={stages.find(({ name }) => name === "indexer" && station.stages.includes(name))}
            />
          </li>
        ))}
      </ol>
      {ledger.sensors.map((sensor) => (
        <Gaps key={sensor.name} {...sensor} />
      ))}
    </>
  );
}

const GAPS = {
  silent: (time: string) => `was silent for ${time}, which these figures may not cover`,
  waiting: (time: string) => `has ${time} of reports still on the way`,
};

/** A period that nobody reported on must not look like one without loss. */
function Gaps({ name, gaps }: Schemas["SensorLedger"]) {
  return Object.entries(GAPS).map(([cause, sentence]) => {
    const time = gaps
      .filter((gap) => gap.cause === cause)
      .reduce((sum, { start, end }) => sum + parseTime(end) - parseTime(start), 0);
    return (
      time > 0 && (
        <p key={cause} className={classes.gap}>
          {name ? `The sensor ${visible(name)}` : "A sensor without a name"}{" "}
          {sentence(formatDuration(time))}.
        </p>
      )
    );
  });
}

/** The ledger's own reports wait with the events, so it does not yet count what is held up. */
function Backlog({ stage }: { stage: Stage | undefined }) {
  if (!stage?.backlog || stage.state === "ok") return null;
  return (
    <p className={classes.leak} data-tone="waits">
      <b>{formatCount(stage.backlog)}</b> waiting in Kafka now
    </p>
  );
}

function Standing({ stages }: { stages: Stage[] }) {
  if (stages.length === 0) return null;
  const has = (state: Stage["state"]) => stages.some((stage) => stage.state === state);
  const [tone, word] = has("failing")
    ? (["bad", "Failing"] as const)
    : has("waiting")
      ? (["waiting", "Held up"] as const)
      : (["good", "Working"] as const);
  return (
    <span title={stages.map(({ sentence }) => sentence).join(" ")}>
      <Status tone={tone}>{word}</Status>
    </span>
  );
}

const THICKNESS = 28;
const HEIGHT = 46;
/** One packet in a million must still be seen to leave. */
const THINNEST = 1.5;

function Band({ station: { entering, whole, leaks } }: { station: Station }) {
  const leaving = leaks.reduce((sum, { count }) => sum + count, 0);
  const before = whole ? (THICKNESS * entering) / whole : 0;
  const lost = leaving ? Math.max((THICKNESS * leaving) / whole, THINNEST) : 0;
  const after = whole ? (THICKNESS * (entering - leaving)) / whole : 0;
  const fork = Math.max(Math.min(after, before - lost), 0);
  const reach = 22 + lost / 2;
  return (
    <svg
      className={classes.band}
      viewBox={`0 0 100 ${HEIGHT}`}
      preserveAspectRatio="none"
      aria-hidden
    >
      <rect className={classes.bed} width={100} height={THICKNESS} />
      <path className={classes.flow} d={`M0 0H100V${after}H10V${before}H0Z`} />
      {leaving > 0 && (
        <path
          data-waits={leaks.every(({ count, waits }) => waits || count === 0)}
          className={classes.branch}
          d={`M10 ${fork}Q${reach} ${fork} ${reach} ${HEIGHT}H21Q21 ${before} 10 ${before}Z`}
        />
      )}
    </svg>
  );
}
