import { Group, NativeSelect, PasswordInput, SegmentedControl, TextInput } from "@mantine/core";
import type { ChangeEvent } from "react";
import type { Schemas } from "@/api/client";

type Destination = Schemas["NewChannel"]["destination"];

export const KINDS = { webhook: "Webhook", mail: "Mail", syslog: "Syslog" };

/** All that can be typed, so that nothing is lost by looking at another kind. */
export const BLANK = {
  kind: "webhook" as Destination["kind"],
  url: "",
  host: "",
  port: "",
  security: "starttls" as Schemas["Mail"]["security"],
  username: "",
  password: "",
  sender: "",
  recipients: "",
  transport: "udp" as Schemas["Syslog"]["transport"],
};

type Typed = typeof BLANK;

const MAIL_PORTS = { starttls: 587, tls: 465, none: 25 };
const SYSLOG_PORTS = { udp: 514, tcp: 514, tls: 6514 };

const usualPort = ({ kind, security, transport }: Typed) =>
  kind === "mail" ? MAIL_PORTS[security] : SYSLOG_PORTS[transport];

export function destinationOf(typed: Typed): Destination {
  const { kind, url, host, security, username, password, sender, transport } = typed;
  const port = typed.port ? Number(typed.port) : usualPort(typed);
  if (kind === "webhook") return { kind, url };
  if (kind === "syslog") return { kind, host, port, transport };
  const recipients = typed.recipients.split(/[\s,;]+/).filter(Boolean);
  const login = security === "none" ? { username: "", password: "" } : { username, password };
  return { kind, host, port, security, ...login, sender, recipients };
}

const choices = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

export function DestinationFields({
  typed,
  onChange,
}: {
  typed: Typed;
  onChange: (typed: Typed) => void;
}) {
  const field = (name: keyof Typed) => ({
    value: typed[name],
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      onChange({ ...typed, [name]: event.target.value }),
  });
  const needed = (name: keyof Typed) => ({ ...field(name), required: true, withAsterisk: false });
  return (
    <>
      <SegmentedControl
        aria-label="Kind"
        size="xs"
        data={choices(KINDS)}
        value={typed.kind}
        onChange={(kind) => onChange({ ...typed, kind: kind as Typed["kind"] })}
      />
      {typed.kind === "webhook" ? (
        <TextInput
          {...needed("url")}
          label="Address"
          description="Slack's incoming webhook, or your own. Only its host is shown again."
          placeholder="https://"
          autoComplete="off"
        />
      ) : (
        <Group gap={8} wrap="nowrap">
          <TextInput {...needed("host")} label="Server" flex={1} />
          <TextInput
            {...field("port")}
            label="Port"
            w={72}
            pattern="\d{1,5}"
            placeholder={`${usualPort(typed)}`}
          />
          {typed.kind === "mail" ? (
            <NativeSelect
              {...field("security")}
              label="Encryption"
              data={choices({ starttls: "STARTTLS", tls: "TLS", none: "None" })}
            />
          ) : (
            <NativeSelect
              {...field("transport")}
              label="Transport"
              data={choices({ udp: "UDP", tcp: "TCP", tls: "TLS" })}
            />
          )}
        </Group>
      )}
      {typed.kind === "mail" && (
        <>
          {typed.security !== "none" && (
            <Group gap={8} grow>
              <TextInput
                {...field("username")}
                label="Username"
                placeholder="If it needs one"
                autoComplete="off"
              />
              <PasswordInput {...field("password")} label="Password" autoComplete="new-password" />
            </Group>
          )}
          <Group gap={8} grow>
            <TextInput {...needed("sender")} label="From" placeholder="linsang@example.org" />
            <TextInput {...needed("recipients")} label="To" placeholder="One address, or several" />
          </Group>
        </>
      )}
    </>
  );
}
