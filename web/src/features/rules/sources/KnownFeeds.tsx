import { Button, Group, PasswordInput, Text, VisuallyHidden } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { useRoleAtLeast } from "@/api/role";
import { FormDialog } from "@/ui/FormDialog";
import { Failed, Loading } from "@/ui/States";
import table from "@/ui/Table.module.css";
import { createFeed } from "../api/createFeed";
import { knownFeedsQuery } from "../api/listKnownFeeds";
import { fetching, type Feed, type Job } from "./feed";

type Known = Schemas["KnownFeed"];

interface Props {
  feeds: Feed[];
  busy: boolean;
  onRun: (job: Job) => void;
}

export function KnownFeeds({ feeds, busy, onRun }: Props) {
  const isAdmin = useRoleAtLeast("admin");
  const { data, error, refetch } = useQuery(knownFeedsQuery);
  const [paid, setPaid] = useState<Known>();
  const [code, setCode] = useState("");
  const add = ({ key, name }: Known, secret?: string) =>
    onRun({
      doing: fetching(name),
      run: () => createFeed({ index: key, secret, interval_hours: 24, fetch: true }),
    });
  if (error) return <Failed title="The index can't be shown" error={error} onRetry={refetch} />;
  if (!data) return <Loading rows={4} />;
  return (
    <>
      <table className={table.table} aria-label="Well-known feeds">
        <thead>
          <tr>
            <th style={{ width: 220 }}>Feed</th>
            <th>What it holds</th>
            <th style={{ width: 210 }}>Licence</th>
            <th style={{ width: 140 }}>
              <VisuallyHidden>Actions</VisuallyHidden>
            </th>
          </tr>
        </thead>
        <tbody>
          {data.map((known) => (
            <tr key={known.key}>
              <td>
                <Text fw={500}>{known.name}</Text>
                <small>{known.vendor}</small>
              </td>
              <td>{known.summary}</td>
              <td className="dimmed">{known.licence}</td>
              <td>
                <Group justify="flex-end">
                  {feeds.some((feed) => feed.index === known.key) ? (
                    <span className="dimmed">Added</span>
                  ) : (
                    isAdmin && (
                      <Button
                        variant="default"
                        size="compact-sm"
                        aria-label={`Add ${known.name}`}
                        disabled={busy}
                        onClick={() => (known.url.includes("{secret}") ? setPaid : add)(known)}
                      >
                        Add
                      </Button>
                    )
                  )}
                </Group>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {paid && (
        <FormDialog
          title={`Add ${paid.name}`}
          action="Add"
          onSubmit={() => {
            add(paid, code);
            return Promise.resolve();
          }}
          onClose={() => {
            setPaid(undefined);
            setCode("");
          }}
        >
          <PasswordInput
            label="Subscription code"
            description="It is never shown again."
            autoComplete="off"
            required
            data-autofocus
            value={code}
            onChange={(event) => setCode(event.currentTarget.value)}
          />
        </FormDialog>
      )}
    </>
  );
}
