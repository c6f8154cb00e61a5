/** The command that enrols a sensor, for a POSIX shell. Whatever was typed stays one word. */

export interface Enrolment {
  name: string;
  interfaces: string;
  server: string;
  kafka: string;
  /** The one that the server reads. */
  topic?: string;
}

function word(text: string): string {
  return /^[\w.,:/@=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

const list = (text: string) =>
  text
    .trim()
    .split(/[\s,]+/)
    .join(",");

export function enrolCommand(
  { name, interfaces, server, kafka, topic = "" }: Enrolment,
  token: string,
): string {
  const flags = Object.entries({
    "--sensor-name": name.trim(),
    "--interface": list(interfaces),
    "--server-url": server.trim(),
    "--kafka": list(kafka),
    "--kafka-topic": topic,
  }).filter(([, value]) => value !== "");
  return [
    `sudo LINSANG_ENROLMENT_TOKEN=${word(token)}`,
    ".venv/bin/linsang sensor --user nobody",
    ...flags.map(([flag, value]) => `${flag} ${word(value)}`),
  ].join(" \\\n  ");
}
