/** What the workbench shows, as its URL holds it. */
import { oneOf, text } from "@/url/searchParams";
import type { RuleName } from "./ruleNames";

const TABS = ["explain", "backtest", "tests"] as const;

export interface WorkbenchView {
  sid?: string;
  gid?: string;
  investigation?: string;
  /** Of the investigation, or without one, a live flow. */
  flow?: string;
  /** A rule's test, to explain on. */
  test?: string;
  /** To backtest on. */
  sensor?: string;
  /** Its update is previewed, in place of a rule. */
  feed?: string;
  tab?: (typeof TABS)[number];
  backtest?: string;
}

export type ChangeView = (change: WorkbenchView, options?: { replace: boolean }) => void;

const number = (value: unknown) => /^\d{1,19}$/.exec(text(value) ?? "")?.[0];

export function parseWorkbenchView(search: Record<string, unknown>): WorkbenchView {
  return {
    sid: number(search.sid),
    gid: number(search.gid),
    investigation: text(search.investigation),
    flow: number(search.flow),
    test: number(search.test),
    sensor: text(search.sensor),
    feed: number(search.feed),
    tab: oneOf(search.tab, TABS),
    backtest: text(search.backtest),
  };
}

export function ruleOf({ sid, gid = "1" }: WorkbenchView): RuleName | undefined {
  return sid === undefined ? undefined : { gid: Number(gid), sid: Number(sid) };
}

/** The change that opens a stored rule, or with none, a new one. */
export function opening(rule?: RuleName): WorkbenchView {
  const gid = rule && rule.gid !== 1 ? String(rule.gid) : undefined;
  return { sid: rule && String(rule.sid), gid, backtest: undefined };
}

export const onTest = (id: number): WorkbenchView => ({
  tab: "explain",
  investigation: undefined,
  flow: undefined,
  test: String(id),
});
