import { Box, SimpleGrid, Stack, Text } from "@mantine/core";
import { IconSearchOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { term } from "@/api/events/terms";
import { TimeChart } from "@/chart/TimeChart";
import { formatBytes, formatCount } from "@/format/numbers";
import { formatSpan, parseTime } from "@/format/time";
import { visible } from "@/format/wireText";
import { Fact, Facts } from "@/ui/Facts";
import { Page } from "@/ui/Page";
import { Empty, Failed, Loading } from "@/ui/States";
import { TimeRange } from "@/ui/TimeRange";
import { rangeOf, type Scope } from "@/url/scope";
import { useResolvedRange } from "@/url/timeRange";
import { addressText } from "../address";
import { hostQuery } from "../api/getHost";
import { namesQuery } from "../api/listNames";
import { QueryButton } from "../links";
import type { Change } from "../view";
import { Card } from "./Card";
import { alertColumns, nameColumns, peerColumns, serviceColumns } from "./columns";

interface Props {
  address: string;
  scope: Scope;
  onChange: Change<Scope>;
}

export function HostPage({ address, scope, onChange }: Props) {
  const selection = { investigation: scope.investigation, ...useResolvedRange(rangeOf(scope)) };
  const { data: host, error, refetch } = useQuery(hostQuery(address, selection));
  const names = useQuery(namesQuery(address, selection));
  const own = (field: string) => term(field, host?.address ?? address);
  const [either, asClient, asServer] = [own("ip"), own("src_ip"), own("dest_ip")];

  const content = () => {
    if (error) return <Failed title="The host can't be shown" error={error} onRetry={refetch} />;
    if (!host || (!host.first_seen && names.isPending)) return <Loading />;
    if (!host.first_seen && !names.data?.total) {
      return (
        <Empty icon={IconSearchOff} title="No event names this host">
          Nothing came from it or went to it in this time range. Try a longer one.
        </Empty>
      );
    }
    return (
      <>
        <Facts>
          {host.first_seen && host.last_seen && (
            <Fact name="Seen">
              {formatSpan(parseTime(host.first_seen), parseTime(host.last_seen))}
            </Fact>
          )}
          <Fact name="Flows">{formatCount(host.flows)}</Fact>
          <Fact name="Sent">{formatBytes(host.bytes_sent)}</Fact>
          <Fact name="Received">{formatBytes(host.bytes_received)}</Fact>
        </Facts>
        <Box flex={1} style={{ overflowY: "auto", borderTop: "1px solid var(--border)" }}>
          <TimeChart
            selection={{ ...selection, q: either }}
            title="Events"
            bySeverity={false}
            onZoom={(from, to) => onChange({ from, to })}
          />
          <SimpleGrid cols={2} spacing={36} p="md">
            <Stack gap={26}>
              <Card
                title="Alerts"
                list={host.alerts}
                columns={alertColumns(scope, either)}
                empty="No alert has it as source or destination."
              />
              <Card
                title="Hosts that it called"
                list={host.servers}
                columns={peerColumns(scope, asClient)}
                empty="It began no flow."
              />
              <Card
                title="Hosts that called it"
                list={host.clients}
                columns={peerColumns(scope, asServer)}
                empty="Nobody began a flow to it."
              />
            </Stack>
            <Stack gap={26}>
              {names.data ? (
                <Card
                  title="Names"
                  list={names.data}
                  columns={nameColumns(scope)}
                  empty="No DNS, mDNS, HTTP or TLS record gives it a name."
                />
              ) : names.error ? (
                <Failed
                  title="Its names can't be shown"
                  error={names.error}
                  onRetry={names.refetch}
                />
              ) : (
                <Loading rows={2} />
              )}
              <Card
                title="Services that it offers"
                list={host.offers}
                columns={serviceColumns(scope, asServer)}
                empty="It answered on no port."
              />
              <Card
                title="Services that it uses"
                list={host.uses}
                columns={serviceColumns(scope, asClient)}
                empty="No server answered it on any port."
              />
            </Stack>
          </SimpleGrid>
        </Box>
      </>
    );
  };

  const name = names.data?.items[0]?.name;
  return (
    <Page
      title={addressText(address)}
      parent="Host"
      status={
        name && (
          <Text className="mono" c="dimmed" truncate flex={1}>
            {visible(name)}
          </Text>
        )
      }
      actions={
        <>
          <QueryButton scope={scope} to="/search" q={either}>
            Events
          </QueryButton>
          <QueryButton scope={scope} to="/conversations" q={either}>
            Conversations
          </QueryButton>
          <QueryButton scope={scope} to="/beacons" q={either}>
            Beacons
          </QueryButton>
          <TimeRange range={rangeOf(scope)} onChange={onChange} />
        </>
      }
    >
      {content()}
    </Page>
  );
}
