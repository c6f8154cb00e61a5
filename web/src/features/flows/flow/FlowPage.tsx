import { Button, SegmentedControl, Title } from "@mantine/core";
import { IconDownload, IconLock, IconSearchOff } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { term } from "@/api/events/terms";
import { hasStatus } from "@/api/problem";
import { useRoleAtLeast } from "@/api/role";
import { counted, formatBytes } from "@/format/numbers";
import { formatDuration, formatMilliseconds, parseTime } from "@/format/time";
import { visible } from "@/format/wireText";
import { Fact, Facts } from "@/ui/Facts";
import { notifyFailure } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { PanelSection } from "@/ui/SidePanel";
import { Empty, Failed, Loading } from "@/ui/States";
import { endpointText } from "../address";
import { downloadPackets } from "../api/download";
import { flowQuery, type Flow } from "../api/getFlow";
import { HostLink, QueryButton, QueryLink } from "../links";
import { parseFlowView, type Change, type FlowView } from "../view";
import { Files } from "./Files";
import classes from "./Flow.module.css";
import { Stream } from "./Stream";
import { Surroundings, Timeline } from "./Timeline";

interface Props {
  id: string;
  view: FlowView;
  onChange: Change<FlowView>;
}

export function FlowPage({ id, view, onChange }: Props) {
  const key = { investigation: view.investigation, id: Number(id) };
  const { data: flow, error, refetch } = useQuery(flowQuery(key));
  const mayRead = useRoleAtLeast("analyst");
  const download = useMutation({
    mutationFn: () => downloadPackets(key),
    onError: (failure) => notifyFailure("The packets were not downloaded", failure),
  });

  if (!flow) {
    if (!error) return <Loading />;
    if (!hasStatus(error, 404, 422))
      return <Failed title="The flow can't be shown" error={error} onRetry={refetch} />;
    return (
      <Empty icon={IconSearchOff} title="No such flow">
        {error.status === 404 ? error.message : "The link is incomplete."}
      </Empty>
    );
  }

  const start = flow.start ? parseTime(flow.start) : undefined;
  const choose = (name: "as" | "only") => (value: string) =>
    onChange({ [name]: parseFlowView({ [name]: value })[name] }, { replace: true });
  return (
    <Page
      title={`${endpointText(flow.src_ip, flow.src_port)} → ${endpointText(flow.dest_ip, flow.dest_port)}`}
      parent="Flow"
      actions={
        <>
          <QueryButton
            scope={{ ...view, from: "all", to: undefined }}
            to="/search"
            q={`flow_id:${id}`}
          >
            Search its records
          </QueryButton>
          {mayRead && (
            <Button
              variant="default"
              renderRoot={(props) => (
                <Link
                  to="/rules/workbench"
                  search={{ flow: id, investigation: view.investigation }}
                  {...props}
                />
              )}
            >
              Try a rule on it
            </Button>
          )}
          {mayRead && (
            <Button
              leftSection={<IconDownload size={15} />}
              loading={download.isPending}
              onClick={() => download.mutate()}
            >
              Download the pcap
            </Button>
          )}
        </>
      }
    >
      <FlowFacts flow={flow} view={view} />
      <div className={classes.halves}>
        <div className={classes.records}>
          {flow.counts.fileinfo && (
            <PanelSection title="Files">
              <Files flow={key} />
            </PanelSection>
          )}
          <PanelSection title="Timeline">
            <Timeline flow={key} start={start} />
          </PanelSection>
          <Surroundings flow={key} start={start} />
        </div>
        <section className={classes.stream} aria-label="Stream">
          {mayRead ? (
            <>
              <header>
                <Title order={3}>Stream</Title>
                <SegmentedControl
                  size="xs"
                  aria-label="Direction"
                  value={view.only ?? "both"}
                  onChange={choose("only")}
                  data={[
                    { value: "both", label: "Both" },
                    { value: "to_server", label: "From the client" },
                    { value: "to_client", label: "From the server" },
                  ]}
                />
                <SegmentedControl
                  size="xs"
                  aria-label="Form"
                  value={view.as ?? "text"}
                  onChange={choose("as")}
                  data={[
                    { value: "text", label: "Text" },
                    { value: "hex", label: "Hex" },
                  ]}
                />
              </header>
              <Stream flow={key} start={start} view={view} />
            </>
          ) : (
            <Empty icon={IconLock} title="For analysts and admins">
              A flow's stream, packets and files can hold passwords. An admin can change your role.
            </Empty>
          )}
        </section>
      </div>
    </Page>
  );
}

function FlowFacts({ flow, view }: { flow: Flow; view: FlowView }) {
  const { traffic, start, end, community_id: community } = flow;
  const protocols = [flow.proto, flow.app_proto].filter((name) => name && name !== "failed");
  const sent = (bytes: number, packets: number) =>
    ` sent ${formatBytes(bytes)} in ${counted(packets, "packet")}`;
  return (
    <Facts>
      {flow.src_ip && (
        <Fact name="Client">
          <HostLink scope={view} address={flow.src_ip} />
          {traffic && sent(traffic.bytes_to_server, traffic.packets_to_server)}
        </Fact>
      )}
      {flow.dest_ip && (
        <Fact name="Server">
          <HostLink scope={view} address={flow.dest_ip} />
          {traffic && sent(traffic.bytes_to_client, traffic.packets_to_client)}
        </Fact>
      )}
      {protocols.length > 0 && <Fact name="Protocol">{visible(protocols.join(", "))}</Fact>}
      {start && <Fact name="Start">{formatMilliseconds(start)} UTC</Fact>}
      <Fact name="Duration">
        {start && end ? formatDuration(parseTime(end) - parseTime(start)) : "No end is logged yet"}
      </Fact>
      {flow.sensor && <Fact name="Sensor">{visible(flow.sensor)}</Fact>}
      {community && (
        <Fact name="Community ID">
          <QueryLink scope={view} to="/search" q={term("community_id", community)}>
            <span className="mono">{visible(community)}</span>
          </QueryLink>
        </Fact>
      )}
    </Facts>
  );
}
