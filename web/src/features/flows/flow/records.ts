/** Reading the records on a flow's timeline. An uploaded log may hold anything under any key. */
import { summarise } from "@/eve/eventTypes";
import { valuesAt, type EveRecord } from "@/eve/record";
import { formatBytes } from "@/format/numbers";
import { formatDuration } from "@/format/time";
import { visible } from "@/format/wireText";

/** The values at a dotted path, fit to be shown. */
export function shownAt(record: EveRecord, field: string): string {
  return visible(valuesAt(record, field).join(", "));
}

type Read = (field: string) => string;

const size = (bytes: string) => bytes && formatBytes(Number(bytes));

// prettier-ignore
const LINES = new Map<string, (at: Read) => [title: string, ...details: string[]]>(Object.entries({
  alert: (at) => [at("alert.signature"), `sid ${at("alert.signature_id")}`, at("alert.category")],
  http: (at) => [`${at("http.http_method")} ${at("http.hostname")}${at("http.url")}`, at("http.status"), at("http.http_content_type"), size(at("http.length")), at("http.http_user_agent")],
  dns: (at) => [`${at("dns.queries.rrtype")} ${at("dns.queries.rrname")}`, at("dns.type"), at("dns.type") === "response" ? at("dns.answers.rdata") || at("dns.rcode") : ""],
  mdns: (at) => [at("mdns.answers.rrname") || at("mdns.queries.rrname"), at("mdns.type")],
  tls: (at) => [at("tls.sni") || "No server name", at("tls.version"), at("tls.subject"), at("tls.ja4")],
  ssh: (at) => [at("ssh.client.software_version"), at("ssh.server.software_version")],
  smtp: (at) => [at("smtp.mail_from") ? `${at("smtp.mail_from")} → ${at("smtp.rcpt_to")}` : `HELO ${at("smtp.helo")}`, at("email.subject"), at("email.attachment")],
  fileinfo: (at) => [at("fileinfo.filename"), size(at("fileinfo.size"))],
  anomaly: (at) => [at("anomaly.event"), at("anomaly.type")],
  flow: (at) => ["End of the flow", at("flow.state"), at("flow.reason") && `logged at ${at("flow.reason")}`],
} satisfies Record<string, (at: Read) => [string, ...string[]]>));

export function describe(record: EveRecord): { title: string; details: string } {
  const at: Read = (field) => shownAt(record, field);
  const [title = "", ...details] = LINES.get(at("event_type"))?.(at) ?? [];
  return {
    title: title.trim() || visible(summarise(record)) || at("event_type"),
    details: details.filter(Boolean).join(" · "),
  };
}

/** "+250 ms" after the flow's start, or "−8 ms" before it. */
export function elapsed(time: number, start: number): string {
  if (Number.isNaN(time - start)) return "";
  return (time < start ? "−" : "+") + formatDuration(Math.abs(time - start));
}
