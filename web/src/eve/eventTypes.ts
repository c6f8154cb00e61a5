/** What the console knows of each event type. A type that isn't listed is still shown, generically. */
import { formatBytes } from "@/format/numbers";
import type { ColumnSize } from "@/ui/columnFit";
import { textAt, valuesAt, type EveRecord } from "./record";

export interface FieldColumn extends ColumnSize {
  title: string;
  field: string;
  kind?: ValueKind;
}

/** How a value is drawn. Without one it is monospaced, as it came. */
export type ValueKind = "prose" | "severity" | "bytes" | "address";

export function kindOf(field: string): ValueKind | undefined {
  if (field.endsWith("_ip")) return "address";
  return /^(flow\.bytes_|fileinfo\.size$)/.test(field) ? "bytes" : undefined;
}

export interface Ranking {
  title: string;
  field: string;
  kind?: ValueKind;
}

export interface EventType {
  /** The tab's label. */
  title: string;
  /** As in "No alerts match". */
  plural: string;
  /** Shown besides the time and the endpoints. */
  columns: FieldColumn[];
  rankings: Ranking[];
  summary: (record: EveRecord) => string;
}

const words = (record: EveRecord, ...fields: string[]) =>
  fields
    .map((field) => textAt(record, field))
    .filter(Boolean)
    .join(" ");

const HOSTS: Ranking[] = [
  { title: "Top sources", field: "src_ip", kind: "address" },
  { title: "Top destinations", field: "dest_ip", kind: "address" },
];

const PROTOCOLS: Ranking = { title: "Top protocols", field: "app_proto" };

// prettier-ignore
const KNOWN = new Map<string, EventType>(Object.entries({
  alert: {
    title: "Alerts",
    plural: "alerts",
    columns: [
      { title: "Severity", field: "alert.severity", width: 88, kind: "severity" },
      { title: "Rule", field: "alert.signature", width: 240, grow: 4, kind: "prose" },
      { title: "Category", field: "alert.category", width: 220, grow: 1, onlyFrom: 1300, kind: "prose" },
    ],
    rankings: [{ title: "Top rules", field: "alert.signature", kind: "prose" }, ...HOSTS],
    summary: (record) => textAt(record, "alert.signature") || `Rule ${textAt(record, "alert.signature_id")}`,
  },
  http: {
    title: "HTTP",
    plural: "HTTP records",
    columns: [
      { title: "Method", field: "http.http_method", width: 66 },
      { title: "Host", field: "http.hostname", width: 130, grow: 1 },
      { title: "URL", field: "http.url", width: 130, grow: 2 },
      { title: "Status", field: "http.status", width: 56, expendable: 4 },
    ],
    rankings: [
      { title: "Top host names", field: "http.hostname" },
      { title: "Top user agents", field: "http.http_user_agent" },
      ...HOSTS,
    ],
    summary: (record) =>
      `${textAt(record, "http.http_method")} ${textAt(record, "http.hostname")}${textAt(record, "http.url")}`.trim(),
  },
  dns: {
    title: "DNS",
    plural: "DNS records",
    columns: [
      { title: "Kind", field: "dns.type", width: 76, kind: "prose" },
      { title: "Name", field: "dns.queries.rrname", width: 190, grow: 2 },
      { title: "Type", field: "dns.queries.rrtype", width: 56 },
      { title: "Result", field: "dns.rcode", width: 80, expendable: 5 },
      { title: "Answer", field: "dns.answers.rdata", width: 130, grow: 1, expendable: 4 },
    ],
    rankings: [{ title: "Top names", field: "dns.queries.rrname" }, ...HOSTS],
    summary: (record) => {
      const question = words(record, "dns.queries.rrtype", "dns.queries.rrname");
      if (textAt(record, "dns.type") !== "response") return question;
      return `${question} → ${textAt(record, "dns.answers.rdata") || textAt(record, "dns.rcode")}`;
    },
  },
  tls: {
    title: "TLS",
    plural: "TLS records",
    columns: [
      { title: "Server name", field: "tls.sni", width: 200, grow: 1 },
      { title: "Version", field: "tls.version", width: 76 },
      { title: "Subject", field: "tls.subject", width: 170, grow: 1, expendable: 4 },
    ],
    rankings: [
      { title: "Top server names", field: "tls.sni" },
      { title: "Top JA3 hashes", field: "tls.ja3.hash" },
      ...HOSTS,
    ],
    summary: (record) => words(record, "tls.version", "tls.sni"),
  },
  ssh: {
    title: "SSH",
    plural: "SSH records",
    columns: [
      { title: "Client", field: "ssh.client.software_version", width: 180, grow: 1 },
      { title: "Server", field: "ssh.server.software_version", width: 180, grow: 1 },
    ],
    rankings: [{ title: "Top clients", field: "ssh.client.software_version" }, ...HOSTS],
    summary: (record) => words(record, "ssh.client.software_version", "ssh.server.software_version"),
  },
  smtp: {
    title: "Mail",
    plural: "mail records",
    columns: [
      { title: "From", field: "smtp.mail_from", width: 150, grow: 1 },
      { title: "To", field: "smtp.rcpt_to", width: 150, grow: 1 },
      { title: "Subject", field: "email.subject", width: 150, grow: 2, expendable: 5, kind: "prose" },
      { title: "Files", field: "email.attachment", width: 120, grow: 1, expendable: 4 },
    ],
    rankings: [
      { title: "Top senders", field: "smtp.mail_from" },
      { title: "Top recipients", field: "smtp.rcpt_to" },
      ...HOSTS,
    ],
    summary: (record) =>
      words(record, "smtp.mail_from", "smtp.rcpt_to", "email.subject") || `HELO ${textAt(record, "smtp.helo")}`,
  },
  dhcp: {
    title: "DHCP",
    plural: "DHCP records",
    columns: [
      { title: "Kind", field: "dhcp.dhcp_type", width: 76 },
      { title: "Address", field: "dhcp.assigned_ip", width: 120, kind: "address" },
      { title: "Client", field: "dhcp.client_mac", width: 140 },
      { title: "Name", field: "dhcp.hostname", width: 130, grow: 1, expendable: 4 },
    ],
    rankings: [{ title: "Top clients", field: "dhcp.client_mac" }, ...HOSTS],
    summary: (record) => words(record, "dhcp.dhcp_type", "dhcp.assigned_ip", "dhcp.client_mac", "dhcp.hostname"),
  },
  sip: {
    title: "SIP",
    plural: "SIP records",
    columns: [
      { title: "Method", field: "sip.method", width: 84 },
      { title: "URI", field: "sip.uri", width: 180, grow: 2 },
      { title: "Code", field: "sip.code", width: 50 },
      { title: "Reason", field: "sip.reason", width: 120, grow: 1, expendable: 4 },
    ],
    rankings: [{ title: "Top methods", field: "sip.method" }, ...HOSTS],
    summary: (record) => words(record, "sip.method", "sip.uri", "sip.code", "sip.reason"),
  },
  snmp: {
    title: "SNMP",
    plural: "SNMP records",
    columns: [
      { title: "Kind", field: "snmp.pdu_type", width: 130 },
      { title: "Variables", field: "snmp.vars", width: 180, grow: 2 },
      { title: "Version", field: "snmp.version", width: 64, expendable: 4 },
    ],
    rankings: [{ title: "Top variables", field: "snmp.vars" }, ...HOSTS],
    summary: (record) => words(record, "snmp.pdu_type", "snmp.vars"),
  },
  tftp: {
    title: "TFTP",
    plural: "TFTP records",
    columns: [
      { title: "Request", field: "tftp.packet", width: 70 },
      { title: "File", field: "tftp.file", width: 180, grow: 2 },
    ],
    rankings: [{ title: "Top files", field: "tftp.file" }, ...HOSTS],
    summary: (record) => words(record, "tftp.packet", "tftp.file"),
  },
  pop3: {
    title: "POP3",
    plural: "POP3 records",
    columns: [
      { title: "Command", field: "pop3.request.command", width: 90 },
      { title: "Status", field: "pop3.response.status", width: 56 },
      { title: "Reply", field: "pop3.response.header", width: 180, grow: 2, expendable: 4 },
    ],
    rankings: [{ title: "Top commands", field: "pop3.request.command" }, ...HOSTS],
    summary: (record) => words(record, "pop3.request.command", "pop3.response.status", "pop3.response.header"),
  },
  mdns: {
    title: "mDNS",
    plural: "mDNS records",
    columns: [
      { title: "Kind", field: "mdns.type", width: 76, kind: "prose" },
      { title: "Asked for", field: "mdns.queries.rrname", width: 180, grow: 1 },
      { title: "Announced", field: "mdns.answers.rrname", width: 180, grow: 1 },
    ],
    rankings: [{ title: "Top names", field: "mdns.answers.rrname" }, ...HOSTS],
    summary: (record) => words(record, "mdns.queries.rrname", "mdns.answers.rrname"),
  },
  fileinfo: {
    title: "Files",
    plural: "files",
    columns: [
      { title: "Name", field: "fileinfo.filename", width: 150, grow: 2 },
      { title: "Host", field: "http.hostname", width: 130, grow: 1, expendable: 4 },
      { title: "Media type", field: "http.http_content_type", width: 130, grow: 1, onlyFrom: 1150 },
      { title: "Size", field: "fileinfo.size", width: 72, kind: "bytes" },
      { title: "SHA-256", field: "fileinfo.sha256", width: 120, grow: 1, expendable: 5 },
    ],
    rankings: [
      { title: "Top file names", field: "fileinfo.filename" },
      { title: "Top hashes", field: "fileinfo.sha256" },
      ...HOSTS,
    ],
    summary: (record) => `${textAt(record, "fileinfo.filename")}, ${formatBytes(Number(textAt(record, "fileinfo.size")))}`,
  },
  flow: {
    title: "Flows",
    plural: "flows",
    columns: [
      { title: "Transport", field: "proto", width: 80 },
      { title: "Protocol", field: "app_proto", width: 72 },
      { title: "State", field: "flow.state", width: 92, expendable: 4, kind: "prose" },
      { title: "Sent", field: "flow.bytes_toserver", width: 80, expendable: 1, kind: "bytes" },
      { title: "Received", field: "flow.bytes_toclient", width: 80, expendable: 1, kind: "bytes" },
    ],
    rankings: [PROTOCOLS, ...HOSTS, { title: "Top destination ports", field: "dest_port" }],
    summary: (record) => {
      const bytes = ["flow.bytes_toserver", "flow.bytes_toclient"]
        .flatMap((field) => valuesAt(record, field))
        .reduce<number>((sum, part) => sum + Number(part), 0);
      return `${words(record, "proto", "app_proto")}, ${formatBytes(bytes)}`;
    },
  },
  anomaly: {
    title: "Anomalies",
    plural: "anomalies",
    columns: [
      { title: "Anomaly", field: "anomaly.event", width: 260, grow: 3 },
      { title: "Layer", field: "anomaly.type", width: 84, expendable: 4 },
    ],
    rankings: [{ title: "Top anomalies", field: "anomaly.event" }, ...HOSTS],
    summary: (record) => textAt(record, "anomaly.event"),
  },
} satisfies Record<string, EventType>));

export const ANY_TYPE: EventType = {
  title: "All events",
  plural: "events",
  columns: [],
  rankings: [PROTOCOLS, ...HOSTS],
  summary: () => "",
};

export function eventType(name: string): EventType {
  return KNOWN.get(name) ?? { ...ANY_TYPE, title: name, plural: `${name} records` };
}

/** One line that says what the record is about. */
export function summarise(record: EveRecord): string {
  return eventType(textAt(record, "event_type")).summary(record);
}

/** Alerts first, whether or not there are any; then the known types; then the rest by name. */
export function tabOrder(present: string[]): string[] {
  const known = [...KNOWN.keys()].filter((name) => name === "alert" || present.includes(name));
  return [...known, ...new Set(present.filter((name) => !KNOWN.has(name)).sort())];
}
