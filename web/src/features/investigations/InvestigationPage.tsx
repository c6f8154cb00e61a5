import { Button } from "@mantine/core";
import { IconFileAlert, IconFileText, IconFileUnknown } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { hasStatus } from "@/api/problem";
import { useRoleAtLeast } from "@/api/role";
import { visible } from "@/format/wireText";
import { Notice, Notices } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Empty, Failed, Loading } from "@/ui/States";
import { Actions } from "./Actions";
import { investigationQuery } from "./api/getInvestigation";
import { CaptureDrop } from "./CaptureDrop";
import { useHiddenInvestigations } from "./deletions";
import { DifferenceNotice } from "./DifferenceNotice";
import { Facts } from "./Facts";
import { HomeNetNotice } from "./HomeNet";
import { hasResults, isRunning, type Investigation } from "./investigation";
import { Stages } from "./Stages";
import { StateLabel } from "./StateLabel";

interface Props {
  id: string;
  /** Draws its events, once it has some. */
  results: (investigation: Investigation) => ReactNode;
}

const VIEWS = [
  { to: "/alerts", label: "Alert inbox" },
  { to: "/conversations", label: "Conversations" },
  { to: "/beacons", label: "Beacons" },
] as const;

const toList = (
  <Button component={Link} to="/investigations" variant="default">
    Back to investigations
  </Button>
);

export function InvestigationPage({ id, results }: Props) {
  const navigate = useNavigate();
  const mayWrite = useRoleAtLeast("analyst");
  const { data: investigation, error, refetch } = useQuery(investigationQuery(id));
  const deleted = useHiddenInvestigations().includes(id);

  if (deleted || hasStatus(error, 404)) {
    return (
      <Empty icon={IconFileUnknown} title="No such investigation" actions={toList}>
        It has been deleted, or the link is incomplete.
      </Empty>
    );
  }
  if (!investigation) {
    if (!error) return <Loading />;
    return <Failed title="The investigation can't be shown" error={error} onRetry={refetch} />;
  }

  const readable = hasResults(investigation);
  return (
    <Page
      title={visible(investigation.name)}
      parent={
        <Link to="/investigations" activeOptions={{ exact: true }}>
          Investigations
        </Link>
      }
      status={readable && <StateLabel investigation={investigation} />}
      actions={
        <>
          {readable && (
            <Button.Group>
              {VIEWS.map(({ to, label }) => (
                <Button
                  key={to}
                  variant="default"
                  renderRoot={(props) => <Link to={to} search={{ investigation: id }} {...props} />}
                >
                  {label}
                </Button>
              ))}
            </Button.Group>
          )}
          {readable && mayWrite && investigation.packets !== null && (
            <Button
              variant="default"
              renderRoot={(props) => (
                <Link to="/rules/workbench" search={{ investigation: id }} {...props} />
              )}
            >
              Try a rule
            </Button>
          )}
          {readable && (
            <Button
              variant="default"
              leftSection={<IconFileText size={15} />}
              renderRoot={(props) => (
                <Link to="/investigations/$id/report" params={{ id }} {...props} />
              )}
            >
              Report
            </Button>
          )}
          <Actions
            investigation={investigation}
            onDeleted={() => void navigate({ to: "/investigations" })}
          />
        </>
      }
    >
      <CaptureDrop />
      <Facts investigation={investigation} />
      <Notices>
        {error && <Notice tone="danger">This page may be out of date. {error.message}</Notice>}
        {readable && investigation.error && (
          <Notice tone="danger">
            The last analysis failed, so these events are from the one before. {investigation.error}
          </Notice>
        )}
        <DifferenceNotice key={investigation.analysed_at} investigation={investigation} />
        <HomeNetNotice investigation={investigation} />
        {investigation.warnings.map((warning, at) => (
          <Notice key={at} tone="warning">
            {warning}
          </Notice>
        ))}
      </Notices>
      {readable ? (
        results(investigation)
      ) : isRunning(investigation) ? (
        <Stages investigation={investigation} />
      ) : (
        <Empty failed icon={IconFileAlert} title="This file was not analysed" actions={toList}>
          {investigation.error}
        </Empty>
      )}
    </Page>
  );
}
