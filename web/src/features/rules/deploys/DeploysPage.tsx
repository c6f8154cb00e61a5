import { Group } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { sensorsQuery, type Sensor } from "@/api/sensors";
import { counted } from "@/format/numbers";
import { formatMinutes } from "@/format/time";
import { visible } from "@/format/wireText";
import { Page } from "@/ui/Page";
import { Main, Split } from "@/ui/Split";
import { Empty, Failed, Loading } from "@/ui/States";
import { Status } from "@/ui/Status";
import { rulesetsQuery } from "../api/listRulesets";
import { describeTotals } from "../Outcome";
import classes from "./Deploys.module.css";
import { RulesetDetail } from "./RulesetDetail";
import type { DeploysView } from "./view";

interface Props {
  view: DeploysView;
  onChange: (view: DeploysView) => void;
}

export function DeploysPage({ view, onChange }: Props) {
  const { data: rulesets, error, refetch } = useQuery(rulesetsQuery);
  const sensors = useQuery(sensorsQuery).data ?? [];
  const [newest] = rulesets ?? [];
  if (!rulesets || !newest) {
    return (
      <Page title="Deploys">
        {error ? (
          <Failed title="The deploys can't be shown" error={error} onRetry={refetch} />
        ) : (
          <Loading />
        )}
      </Page>
    );
  }
  const shown = view.number ? rulesets.find(({ number }) => `${number}` === view.number) : newest;
  return (
    <Page title="Deploys" status={<Adoption sensors={sensors} />}>
      <Split ruled>
        <nav className={classes.list} aria-label="Rulesets">
          {rulesets.map((ruleset) => (
            <Link
              key={ruleset.number}
              to="/rules/deploys"
              search={{ number: `${ruleset.number}` }}
              data-shown={ruleset === shown}
            >
              <span className="mono dimmed">{ruleset.number}</span>
              <b>{visible(ruleset.summary)}</b>
              <small>{describeTotals(ruleset)}</small>
              <small>
                {ruleset.author ?? "Linsang"} · {formatMinutes(ruleset.created_at)} UTC
              </small>
            </Link>
          ))}
        </nav>
        <Main>
          {shown ? (
            <RulesetDetail
              key={shown.number}
              ruleset={shown}
              newest={newest.number}
              oldest={rulesets.at(-1)?.number ?? newest.number}
              runningOn={sensors.filter(({ ruleset }) => ruleset.running === shown.number)}
              kind={view.kind}
              onChange={onChange}
            />
          ) : (
            <Empty icon={IconHistory} title="No such ruleset">
              The last 100 are kept, and are listed beside this.
            </Empty>
          )}
        </Main>
      </Split>
    </Page>
  );
}

function Adoption({ sensors }: { sensors: Sensor[] }) {
  if (sensors.length === 0) return null;
  const behind = sensors.filter(({ ruleset }) => ruleset.running !== ruleset.wanted);
  if (behind.length === 0) return <Status tone="good">Every sensor runs the newest</Status>;
  return (
    <Group gap={12} wrap="nowrap" style={{ overflow: "hidden" }}>
      {behind.slice(0, 3).map(({ name, ruleset }) => (
        <Status key={name} tone="waiting">
          {name} runs {ruleset.running ?? "none"}, and should run {ruleset.wanted}
        </Status>
      ))}
      {behind.length > 3 && <span className="dimmed">{counted(behind.length - 3, "other")}</span>}
    </Group>
  );
}
