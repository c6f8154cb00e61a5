import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { visible } from "@/format/wireText";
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
  return (
    <Page
      title={data ? `Preview the update of ${visible(data.name)}` : "Preview an update"}
      parent={<Link to="/rules/sources">Sources</Link>}
    >
      {error ? (
        <Failed title="The source can't be shown" error={error} onRetry={refetch} />
      ) : (
        <BacktestPanel subject={{ feed }} view={view} onChange={onChange} />
      )}
    </Page>
  );
}
