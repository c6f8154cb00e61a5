import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useRoleAtLeast } from "@/api/role";
import { visible } from "@/format/wireText";
import { Notice, Notices } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Failed } from "@/ui/States";
import { feedQuery } from "../api/getFeed";
import type { ChangeView, WorkbenchView } from "../view";
import { BacktestPanel } from "./BacktestPanel";

interface Props {
  feed: number;
  view: WorkbenchView;
  onChange: ChangeView;
}

export function FeedPreviewPage({ feed, view, onChange }: Props) {
  const { data, error, refetch } = useQuery(feedQuery(feed));
  const isAdmin = useRoleAtLeast("admin");
  return (
    <Page
      title={data ? `Preview the update of ${visible(data.name)}` : "Preview an update"}
      parent={<Link to="/rules/sources">Sources</Link>}
    >
      <Notices>
        {!isAdmin && (
          <Notice tone="accent">A preview fetches the feed, so only an admin can run one.</Notice>
        )}
      </Notices>
      {error ? (
        <Failed title="The source can't be shown" error={error} onRetry={refetch} />
      ) : (
        <BacktestPanel subject={isAdmin ? { feed } : undefined} view={view} onChange={onChange} />
      )}
    </Page>
  );
}
