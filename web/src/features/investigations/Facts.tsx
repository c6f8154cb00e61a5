import { Anchor, UnstyledButton } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { formatBytes, formatCount } from "@/format/numbers";
import { formatDuration, formatSpan, parseTime } from "@/format/time";
import { copyText } from "@/ui/clipboard";
import { Fact, Facts as FactLine } from "@/ui/Facts";
import { ChangeHomeNet } from "./HomeNet";
import type { Investigation } from "./investigation";

/** What was analysed, and with what. A fact that isn't known yet is left out. */
export function Facts({ investigation }: { investigation: Investigation }) {
  const { packets, size, sha256, files, ruleset, home_net: homeNet } = investigation;
  const { rules_loaded: loaded, rules_failed: refused, ruleset_number: number } = investigation;
  const first = parseTime(investigation.first_packet ?? "");
  const last = parseTime(investigation.last_packet ?? "");
  const sums = files.map((file) => `${file.sha256}  ${file.name}`).join("\n");
  const facts = {
    "Time span": last >= first && (
      <>
        {formatSpan(first, last)} <span className="dimmed">({formatDuration(last - first)})</span>
      </>
    ),
    Packets: packets !== null && formatCount(packets),
    Size: formatBytes(size),
    "SHA-256": sha256 && (
      <Copyable name="SHA-256" text={sha256} shown={`${sha256.slice(0, 12)}…`} />
    ),
    Files: files.length > 1 && (
      <Copyable name="the files' SHA-256" text={sums} shown={formatCount(files.length)} />
    ),
    Rules:
      loaded !== null &&
      formatCount(loaded) + (refused ? ` (${formatCount(refused)} refused)` : ""),
    Ruleset: ruleset && (
      <>
        {number !== null && (
          <Anchor
            inherit
            mr={6}
            renderRoot={(props) => (
              <Link {...props} to="/rules/deploys" search={{ number: `${number}` }} />
            )}
          >
            {number}
          </Anchor>
        )}
        <Copyable name="the ruleset's digest" text={ruleset} shown={ruleset} />
      </>
    ),
    HOME_NET: homeNet !== null && (
      <>
        <Copyable name="HOME_NET" text={homeNet} shown={homeNet} />
        <ChangeHomeNet investigation={investigation} />
      </>
    ),
  };
  return (
    <FactLine>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <Fact key={name} name={name}>
              {value}
            </Fact>
          ),
      )}
    </FactLine>
  );
}

function Copyable({ name, text, shown }: { name: string; text: string; shown: string }) {
  return (
    <UnstyledButton
      className="mono"
      aria-label={`Copy ${name}`}
      title={`${text}\nClick to copy`}
      onClick={() => copyText(text)}
    >
      {shown}
    </UnstyledButton>
  );
}
