import { Button, Text, Title } from "@mantine/core";
import { IconHourglass, IconPrinter } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { counted, formatBytes, formatCount } from "@/format/numbers";
import { formatDuration, formatSeconds, formatSpan, parseTime } from "@/format/time";
import { visible } from "@/format/wireText";
import { Page } from "@/ui/Page";
import { Properties, Property } from "@/ui/Properties";
import { Empty, Failed, Loading } from "@/ui/States";
import { investigationQuery } from "./api/getInvestigation";
import { eventTotal, isRunning, hasResults, type Investigation } from "./investigation";
import classes from "./Report.module.css";
import { RuleHitTable } from "./RuleHitTable";

interface Props {
  id: string;
  /** Its alerts over time. */
  chart: ReactNode;
  /** Its busiest hosts and names. */
  traffic: ReactNode;
}

/** An investigation on paper, for someone who has no access to the console. */
export function ReportPage({ id, chart, traffic }: Props) {
  const { data: investigation, error, refetch } = useQuery(investigationQuery(id));
  if (error) return <Failed title="The report can't be shown" error={error} onRetry={refetch} />;
  if (!investigation) return <Loading />;
  if (isRunning(investigation) || !hasResults(investigation)) {
    return (
      <Empty icon={IconHourglass} title="No report yet">
        {investigation.error ?? "It appears here once the analysis is done."}
      </Empty>
    );
  }
  const { name, counts, files, suggested_home_net: unfitting } = investigation;
  const caveats = [
    ...(unfitting
      ? ["No address in this capture is in HOME_NET, so most rules could not fire."]
      : []),
    ...investigation.warnings,
  ];
  return (
    <Page
      title="Report"
      parent={
        <Link to="/investigations/$id" params={{ id }} activeOptions={{ exact: true }}>
          {visible(name)}
        </Link>
      }
      actions={
        <Button leftSection={<IconPrinter size={15} />} onClick={() => window.print()}>
          Print or save as PDF
        </Button>
      }
    >
      <div className={classes.desk}>
        <article className={classes.sheet}>
          <Text c="dimmed">Linsang investigation report</Text>
          <Title order={2} fz={22} mb="md">
            {visible(name)}
          </Title>
          <Particulars investigation={investigation} />
          {caveats.length > 0 && (
            <Section title="Limits of this analysis">
              <ul>
                {caveats.map((caveat, at) => (
                  <li key={at}>{caveat}</li>
                ))}
              </ul>
            </Section>
          )}
          <Section title="Alerts">
            {counts.alert ? (
              <>
                {chart}
                <RuleHitTable investigation={investigation} />
              </>
            ) : (
              <Text>No rule fired.</Text>
            )}
          </Section>
          <Section title="Traffic">{traffic}</Section>
          <Section title="Files and their SHA-256">
            {files.map((file, at) => (
              <Text key={at} mb={6}>
                {visible(file.name)} <span className="dimmed">· {formatBytes(file.size)}</span>
                <br />
                <span className="mono">{file.sha256}</span>
              </Text>
            ))}
          </Section>
        </article>
      </div>
    </Page>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <Title order={2}>{title}</Title>
      {children}
    </section>
  );
}

function Particulars({ investigation }: { investigation: Investigation }) {
  const {
    packets,
    counts,
    ruleset,
    rules_loaded: loaded,
    home_net: homeNet,
    analysed_at: analysed,
  } = investigation;
  const first = parseTime(investigation.first_packet ?? "");
  const last = parseTime(investigation.last_packet ?? "");
  const types = Object.entries(counts).map(
    ([type, count]) => `${formatCount(count)} ${visible(type)}`,
  );
  const facts = {
    "Time span": last >= first && `${formatSpan(first, last)} (${formatDuration(last - first)})`,
    Packets: packets !== null && formatCount(packets),
    Events: formatCount(eventTotal(investigation)) + (types.length ? `: ${types.join(", ")}` : ""),
    Ruleset: ruleset && `${ruleset}, ${counted(loaded ?? 0, "rule")}`,
    HOME_NET: homeNet && <span className="mono">{homeNet}</span>,
    Uploaded: `${formatSeconds(investigation.created_at)} UTC by ${investigation.created_by}`,
    Analysed: analysed && `${formatSeconds(analysed)} UTC`,
  };
  return (
    <Properties>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <Property key={name} name={name}>
              {value}
            </Property>
          ),
      )}
    </Properties>
  );
}
