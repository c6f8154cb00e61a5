import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { topValuesQuery } from "@/api/events/getTopValues";
import type { Selection } from "@/api/events/selection";
import { formatCount } from "@/format/numbers";
import { SeverityMark } from "@/severity/SeverityMark";
import { Wide } from "@/ui/Dashboard";
import type { Scope } from "@/url/scope";
import classes from "./Overview.module.css";
import { ALERTS, FLOWS } from "./queries";

/** More than there are event types or severities. */
const ALL = 100;

/** How many events have a value of the field, or any. Undefined while that is not known. */
function useCounts(selection: Selection, field: string) {
  const { data } = useQuery({
    ...topValuesQuery(selection, field, ALL),
    placeholderData: keepPreviousData,
  });
  return (wanted?: string | number) =>
    data?.items
      .filter(({ value }) => wanted === undefined || value === wanted)
      .reduce((sum, { count }) => sum + count, 0);
}

export function Totals({ selection, scope }: { selection: Selection; scope: Scope }) {
  const ofType = useCounts(selection, "event_type");
  const ofSeverity = useCounts({ ...selection, q: ALERTS }, "alert.severity");
  const tile = (
    label: ReactNode,
    count: number | undefined,
    to: "/alerts" | "/search",
    q?: string,
  ) => (
    <Link to={to} search={{ ...scope, q }}>
      <span>{label}</span> <b>{count === undefined ? "–" : formatCount(count)}</b>
    </Link>
  );
  const grade = (priority: number) =>
    tile(
      <SeverityMark priority={priority} />,
      ofSeverity(priority),
      "/alerts",
      `alert.severity:${priority}`,
    );
  return (
    <Wide>
      <section className={classes.totals} aria-label="Totals">
        {tile("Alerts", ofSeverity(), "/alerts")}
        {grade(1)}
        {grade(2)}
        {grade(3)}
        {tile("Flows", ofType("flow"), "/search", FLOWS)}
        {tile("All events", ofType(), "/search")}
      </section>
    </Wide>
  );
}
