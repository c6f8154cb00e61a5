import { Box, Button, Title } from "@mantine/core";
import { IconFileImport, IconPlus } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useRoleAtLeast } from "@/api/role";
import { visible } from "@/format/wireText";
import { Notice, Notices } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { PickFiles } from "@/ui/PickFiles";
import { Failed, Loading } from "@/ui/States";
import { feedsQuery } from "../api/listFeeds";
import { importFiles, ImportNotices, RuleDrop, Working } from "../ImportNotices";
import { Outcome } from "../Outcome";
import type { Feed, Job, Result } from "./feed";
import { DeleteFeed, FeedForm, ProxyForm } from "./FeedDialogs";
import { FeedTable } from "./FeedTable";
import { KnownFeeds } from "./KnownFeeds";

type Dialog = { kind: "proxy" } | { kind: "form"; feed?: Feed } | { kind: "delete"; feed: Feed };

export function SourcesPage() {
  const mayUpload = useRoleAtLeast("analyst");
  const isAdmin = useRoleAtLeast("admin");
  const feeds = useQuery({ ...feedsQuery, refetchInterval: 15_000 });
  const [dialog, setDialog] = useState<Dialog>();
  const close = () => setDialog(undefined);
  const work = useMutation({ mutationFn: (job: Job) => job.run() });
  const show = (result: Result) => work.mutate({ doing: "", run: () => Promise.resolve(result) });

  const actions = (
    <>
      {isAdmin && (
        <Button variant="default" onClick={() => setDialog({ kind: "proxy" })}>
          Proxy
        </Button>
      )}
      <PickFiles variant="default" leftSection={<IconFileImport size={15} />} onPick={importFiles}>
        Import a file
      </PickFiles>
      {isAdmin && (
        <Button leftSection={<IconPlus size={15} />} onClick={() => setDialog({ kind: "form" })}>
          Add a URL
        </Button>
      )}
    </>
  );
  const problem = work.error?.message ?? (!work.data?.deployed && work.data?.feed?.problem);
  return (
    <Page title="Sources" actions={mayUpload && actions}>
      {mayUpload && <RuleDrop />}
      <Notices>
        <ImportNotices />
        {work.isPending && <Working>{work.variables.doing}</Working>}
        {problem ? (
          <Notice tone="danger" onClose={work.reset}>
            {visible(problem)} The running rules are as they were.
          </Notice>
        ) : (
          work.data && <Outcome deployment={work.data} onClose={work.reset} />
        )}
      </Notices>
      {feeds.data ? (
        <Box flex={1} style={{ overflowY: "auto" }}>
          <FeedTable
            feeds={feeds.data}
            busy={work.isPending}
            onRun={work.mutate}
            onOpen={(kind, feed) => setDialog({ kind, feed })}
          />
          <Title order={2} px={16} pt={28} pb={10}>
            Well-known feeds
          </Title>
          <KnownFeeds feeds={feeds.data} busy={work.isPending} onRun={work.mutate} />
        </Box>
      ) : feeds.error ? (
        <Failed title="The sources can't be shown" error={feeds.error} onRetry={feeds.refetch} />
      ) : (
        <Loading />
      )}
      {dialog?.kind === "proxy" && <ProxyForm onClose={close} />}
      {dialog?.kind === "form" && <FeedForm feed={dialog.feed} onDone={show} onClose={close} />}
      {dialog?.kind === "delete" && <DeleteFeed feed={dialog.feed} onDone={show} onClose={close} />}
    </Page>
  );
}
