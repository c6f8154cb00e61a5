import { Anchor, Button, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { useRoleAtLeast } from "@/api/role";
import { counted } from "@/format/numbers";
import { formatSeconds } from "@/format/time";
import { visible } from "@/format/wireText";
import { suppressionQuery } from "@/suppression/api/getSuppression";
import { liftSuppression } from "@/suppression/api/liftSuppression";
import { Confirmation } from "@/suppression/Confirmation";
import { LISTS, ruleName, titleOf, type Suppression } from "@/suppression/suppression";
import { notifyFailure, notifyUndoable } from "@/ui/notify";
import { Properties, Property } from "@/ui/Properties";
import { PanelBody, PanelSection, SidePanel } from "@/ui/SidePanel";
import { Failed, Loading } from "@/ui/States";
import { restoreSuppression } from "./api/restoreSuppression";
import { ChangeDialog } from "./ChangeDialog";

const at = (time: string) => `${formatSeconds(time)} UTC`;

const restore = (id: number) =>
  void restoreSuppression(id).catch((error: unknown) => notifyFailure("Not restored", error));

const lift = (id: number) =>
  void liftSuppression(id).then(
    () => notifyUndoable(`Lifted suppression ${id}.`, () => restore(id)),
    (error: unknown) => notifyFailure("Not lifted", error),
  );

export function SuppressionPanel({ id, onClose }: { id: number; onClose: () => void }) {
  const { data, error, refetch } = useQuery(suppressionQuery(id));
  return (
    <SidePanel
      label="Suppression detail"
      heading={<Text fw={600}>{data ? visible(titleOf(data)) : `Suppression ${id}`}</Text>}
      onClose={onClose}
    >
      {error ? (
        <Failed title="The suppression can't be shown" error={error} onRetry={refetch} />
      ) : data ? (
        <Detail suppression={data} />
      ) : (
        <Loading />
      )}
    </SidePanel>
  );
}

function Detail({ suppression }: { suppression: Suppression }) {
  const { id, state, gid, sid, expires_at: expires, last_hit: lastHit } = suppression;
  const [changing, setChanging] = useState(false);
  const mayChange = useRoleAtLeast("analyst");
  return (
    <PanelBody>
      <Group gap={8}>
        <Confirmation suppression={suppression} />
        {mayChange && (
          <Group gap={8} ml="auto">
            <Button variant="default" onClick={() => setChanging(true)}>
              {state === "expired" ? "Renew" : "Change"}
            </Button>
            {state !== "expired" && (
              <Button variant="default" onClick={() => (state === "active" ? lift : restore)(id)}>
                {state === "active" ? "Lift" : "Restore"}
              </Button>
            )}
          </Group>
        )}
      </Group>
      <PanelSection title="Conditions">
        <Properties>
          <Property name="Rule">
            {sid === null ? (
              <span className="dimmed">Any</span>
            ) : (
              <Anchor
                inherit
                ff="monospace"
                renderRoot={(props) => (
                  <Link to="/rules" search={{ sid: ruleName(gid, sid) }} {...props} />
                )}
              >
                {ruleName(gid, sid)}
              </Anchor>
            )}
          </Property>
          {LISTS.map(({ name, label }) => (
            <Property key={name} name={label}>
              <span className={suppression[name].length > 0 ? "mono" : "dimmed"}>
                {suppression[name].join(", ") || "Any"}
              </span>
            </Property>
          ))}
        </Properties>
      </PanelSection>
      <PanelSection title="Record">
        <Properties>
          <Property name="Reason">{visible(suppression.reason)}</Property>
          <Property name="Made">
            {at(suppression.created_at)} by {suppression.author}
          </Property>
          <Property name="Expires">{expires ? at(expires) : "Never"}</Property>
          {suppression.lifted_at && (
            <Property name="Lifted">
              {at(suppression.lifted_at)} by {suppression.lifted_by}
            </Property>
          )}
          <Property name="Hidden">
            {counted(suppression.hits, "alert")}
            {lastHit && `, the last at ${at(lastHit)}`}
          </Property>
          {suppression.waiting_for.length > 0 && state !== "expired" && (
            <Property name="Not yet on">
              <Anchor inherit component={Link} to="/settings/sensors">
                {suppression.waiting_for.join(", ")}
              </Anchor>
            </Property>
          )}
        </Properties>
      </PanelSection>
      {changing && <ChangeDialog suppression={suppression} onClose={() => setChanging(false)} />}
    </PanelBody>
  );
}
