/** Suppressing from the inbox: the dialog for a group, and then how the sensors take it. */
import { Anchor, Box, Group } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { Selection } from "@/api/events/selection";
import { textAt } from "@/eve/record";
import { counted } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { suppressionQuery } from "@/suppression/api/getSuppression";
import { Confirmation } from "@/suppression/Confirmation";
import { SuppressDialog } from "@/suppression/SuppressDialog";
import { BLANK, ruleName, scopeOf, titleOf, type Suppression } from "@/suppression/suppression";
import { Notice } from "@/ui/Notice";
import { groupQuery } from "./api/getGroup";
import { groupId, type AlertGroup, type AlertState } from "./view";

const HOST_FIELDS = ["http.hostname", "tls.sni", "dns.queries.rrname"];

interface Props {
  selection: Selection;
  state: AlertState;
  group: AlertGroup;
  onMade: (suppression: Suppression) => void;
  onClose: () => void;
}

export function SuppressGroup({ selection, state, group, onMade, onClose }: Props) {
  // A group has no gid and no host name. Its detail, which is open, has.
  const latest = useQuery(groupQuery(selection, state, groupId(group))).data?.alerts[0] ?? {};
  const gid = Number(textAt(latest, "alert.gid")) || 1;
  const alert = {
    signature: group.signature,
    rule: group.sid === null ? "" : ruleName(gid, group.sid),
    source: group.src_ip ?? "",
    destination: group.dest_ip ?? "",
    hostname: HOST_FIELDS.map((field) => textAt(latest, field)).find(Boolean) ?? "",
  };
  const start = { ...BLANK, rule: alert.rule, source: alert.source };
  return <SuppressDialog key={gid} start={start} alert={alert} onMade={onMade} onClose={onClose} />;
}

interface MadeProps {
  made: Suppression;
  onUndo: () => void;
  onClose: () => void;
}

export function Suppressed({ made, onUndo, onClose }: MadeProps) {
  const now = useQuery(suppressionQuery(made.id)).data ?? made;
  return (
    <Box px="md" pt="xs" flex="none" component="section" aria-label="New suppression">
      <Notice tone="accent" onClose={onClose}>
        <Group gap="2px 14px">
          <span style={{ overflowWrap: "anywhere" }}>
            Suppressed <b>{visible(titleOf(now))}</b> {scopeOf(now)}.
          </span>
          <Confirmation suppression={now} />
          <Anchor
            inherit
            renderRoot={(props) => (
              <Link to="/rules/suppressions" search={{ id: `${now.id}` }} {...props} />
            )}
          >
            {counted(now.hits, "alert")} hidden
          </Anchor>
          {now.state === "active" && (
            <Anchor component="button" inherit onClick={onUndo}>
              Undo
            </Anchor>
          )}
        </Group>
      </Notice>
    </Box>
  );
}
