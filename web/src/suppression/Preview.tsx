import { Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/api/client";
import { counted, formatCount } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { Notice } from "@/ui/Notice";
import { Loading } from "@/ui/States";
import { previewQuery } from "./api/previewSuppression";
import classes from "./Suppress.module.css";
import { conditionsOf, type Conditions, type Draft } from "./suppression";

const TYPING_MILLISECONDS = 300;
const FEW = 3;

/** What the draft would have done to the stored alerts. */
export function Preview({ draft }: { draft: Draft }) {
  const [settled] = useDebouncedValue(draft, TYPING_MILLISECONDS);
  const conditions = Object.values(settled).join("").trim() ? conditionsOf(settled) : undefined;
  return (
    <section aria-label="Preview" aria-busy={settled !== draft} className={classes.preview}>
      {conditions ? (
        <Outcome conditions={conditions} />
      ) : (
        <Text size="sm" c="dimmed">
          Give a rule, an address or a host name, to see which past alerts it would have hidden.
        </Text>
      )}
    </section>
  );
}

function Outcome({ conditions }: { conditions: Conditions }) {
  const { data, error, isPlaceholderData } = useQuery(previewQuery(conditions));
  if (error) return <Notice tone="warning">{visible(error.message)}</Notice>;
  if (!data) return <Loading rows={6} />;
  const { hidden, rest, rest_of_rule: ofRule } = data;
  const own = ofRule?.alerts ?? 0;
  return (
    <div style={{ opacity: isPlaceholderData ? 0.6 : undefined }}>
      <Text fw={600} role="status">
        {hidden.alerts > 0
          ? `${counted(hidden.alerts, "alert")} would have been hidden`
          : "No stored alert would have been hidden"}
      </Text>
      <Groups label="Hidden" share={hidden} most={FEW} />
      {ofRule && own > 0 && own < rest.alerts && (
        <>
          <Text fw={600}>{formatCount(own)} of this rule would have stayed</Text>
          <Groups label="The rest of this rule" share={ofRule} most={FEW} />
        </>
      )}
      <Text fw={600}>{counted(rest.alerts, "alert")} in all would have stayed</Text>
      <Groups label="The rest" share={rest} />
    </div>
  );
}

interface GroupsProps {
  label: string;
  share: Schemas["AlertShare"];
  most?: number;
}

function Groups({ label, share, most }: GroupsProps) {
  const shown = share.largest.slice(0, most);
  const more = share.groups - shown.length;
  return (
    <ul className={classes.groups} aria-label={label}>
      {shown.map(({ sid, src_ip: from, dest_ip: to, signature, count }) => (
        <li key={`${sid} ${from} ${to}`}>
          <data value={count}>{formatCount(count)}</data>
          <span title={visible(signature)}>{visible(signature)}</span>
          <span className="mono dimmed">{from && `${from} → ${to}`}</span>
        </li>
      ))}
      {more > 0 && (
        <li className="dimmed">
          <data>
            {formatCount(share.alerts - shown.reduce((sum, group) => sum + group.count, 0))}
          </data>
          <span>in {counted(more, "more group")}</span>
        </li>
      )}
    </ul>
  );
}
