import { Anchor, Text, Title } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { formatCount } from "@/format/numbers";
import { Loading } from "@/ui/States";
import { topValuesQuery } from "@/api/events/getTopValues";
import type { Ranking } from "@/eve/eventTypes";
import classes from "./Rankings.module.css";
import { Value } from "@/eve/values/Value";
import type { Selection } from "./view";

const SHORT = 5;
const LONG = 50;

/** The commonest values among the events in view. */
export function Rankings({ rankings, selection }: { rankings: Ranking[]; selection: Selection }) {
  return (
    <aside className={classes.rankings} aria-label="Top values">
      {rankings.map((ranking) => (
        <TopValues key={ranking.field} ranking={ranking} selection={selection} />
      ))}
    </aside>
  );
}

function TopValues({ ranking, selection }: { ranking: Ranking; selection: Selection }) {
  const { title, field, kind } = ranking;
  const [long, setLong] = useState(false);
  const top = useQuery({
    ...topValuesQuery(selection, field, LONG),
    placeholderData: keepPreviousData,
  });
  const items = top.data?.items ?? [];
  const most = items[0]?.count ?? 1;
  return (
    <section aria-label={title}>
      <header>
        <Title order={3}>{title}</Title>
        {items.length > SHORT && (
          <Anchor component="button" size="xs" onClick={() => setLong(!long)}>
            {long ? "Fewer" : "More"}
          </Anchor>
        )}
      </header>
      {top.isPending && <Loading rows={3} />}
      {top.isError && (
        <Text size="xs" c="var(--danger)">
          {top.error.message}
        </Text>
      )}
      {top.isSuccess && items.length === 0 && (
        <Text size="xs" c="dimmed">
          None in this view.
        </Text>
      )}
      <ol>
        {items.slice(0, long ? LONG : SHORT).map(({ value, count }) => (
          <li key={String(value)} style={{ "--share": `${(100 * count) / most}%` }}>
            <Value field={field} value={value} kind={kind} />
            <data value={count}>{formatCount(count)}</data>
          </li>
        ))}
      </ol>
    </section>
  );
}
