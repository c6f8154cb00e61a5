import { Button, Stack, Text } from "@mantine/core";
import { IconKey, IconPlus } from "@tabler/icons-react";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { formatMinutes } from "@/format/time";
import { CodeBlock } from "@/ui/CodeBlock";
import { Notice, Notices } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { PagedTable, type PlainColumn } from "@/ui/PagedTable";
import { Empty } from "@/ui/States";
import { Status } from "@/ui/Status";
import { tokensQuery, type Token } from "./api/listTokens";
import { ROLE_TEXTS } from "./RoleChoice";
import { NewToken, RevokeToken } from "./TokenDialogs";

const STATES = {
  active: <Status tone="good">Active</Status>,
  suspended: <Status tone="warning">User disabled</Status>,
  expired: <Status tone="off">Expired</Status>,
  revoked: <Status tone="off">Revoked</Status>,
};

const timeOrNever = (time: string | null) =>
  time ? formatMinutes(time) : <span className="dimmed">Never</span>;

export function TokensPage() {
  const list = useInfiniteQuery(tokensQuery);
  const [creating, setCreating] = useState(false);
  const [revoking, setRevoking] = useState<Token>();
  const [issued, setIssued] = useState<Schemas["IssuedToken"]>();
  const columns: PlainColumn<Token>[] = [
    {
      title: "Token",
      cell: ({ name, owner, created_at: created }) => (
        <>
          <Text fw={500}>{name}</Text>
          <small>
            {owner ?? "Command line"} · {formatMinutes(created)} UTC
          </small>
        </>
      ),
    },
    { title: "Role", width: 84, cell: ({ role }) => ROLE_TEXTS[role].title },
    { title: "State", width: 124, cell: ({ state }) => STATES[state] },
    { title: "Last used (UTC)", width: 140, cell: (token) => timeOrNever(token.last_used_at) },
    { title: "Expires (UTC)", width: 140, cell: (token) => timeOrNever(token.expires_at) },
    {
      title: "Actions",
      width: 96,
      untitled: true,
      cell: (token) =>
        ["active", "suspended"].includes(token.state) && (
          <Button variant="default" size="compact-sm" onClick={() => setRevoking(token)}>
            Revoke
          </Button>
        ),
    },
  ];
  return (
    <Page
      title="Tokens"
      actions={
        <Button leftSection={<IconPlus size={15} />} onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      <Notices>
        {issued && (
          <Notice tone="success" onClose={() => setIssued(undefined)}>
            <Stack gap={6} maw={560}>
              <span>
                Copy the token <b>{issued.name}</b> now. It is not shown again.
              </span>
              <CodeBlock label="token" copy={issued.token}>
                {issued.token}
              </CodeBlock>
            </Stack>
          </Notice>
        )}
      </Notices>
      <PagedTable
        label="Tokens"
        list={list}
        columns={columns}
        empty={
          <Empty icon={IconKey} title="No tokens yet">
            A token lets a script, the Python client or the linsang command use the API in your
            name. Make one with New token.
          </Empty>
        }
      />
      {creating && <NewToken onIssued={setIssued} onClose={() => setCreating(false)} />}
      {revoking && <RevokeToken token={revoking} onClose={() => setRevoking(undefined)} />}
    </Page>
  );
}
