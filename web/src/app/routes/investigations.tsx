import { createRoute } from "@tanstack/react-router";
import { EventExplorer } from "@/features/events/EventExplorer";
import { AlertChart, TrafficSummary } from "@/features/events/Summary";
import { parseEventView } from "@/features/events/view";
import { isRunning } from "@/features/investigations/investigation";
import { InvestigationPage } from "@/features/investigations/InvestigationPage";
import { InvestigationsPage } from "@/features/investigations/InvestigationsPage";
import { ReportPage } from "@/features/investigations/ReportPage";
import { signedInRoute } from "./root";

const investigationsRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/investigations",
  component: InvestigationsPage,
});

const investigationRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/investigations/$id",
  validateSearch: parseEventView,
  component: function Investigation() {
    const { id } = investigationRoute.useParams();
    const view = investigationRoute.useSearch();
    const navigate = investigationRoute.useNavigate();
    return (
      <InvestigationPage
        key={id}
        id={id}
        results={(investigation) => (
          <EventExplorer
            source={{
              investigation: id,
              types: Object.keys(investigation.counts),
              first: investigation.first_packet,
              last: investigation.last_packet,
              changing: isRunning(investigation),
            }}
            view={view}
            onChange={(change, options) =>
              void navigate({ search: (current) => ({ ...current, ...change }), ...options })
            }
          />
        )}
      />
    );
  },
});

const reportRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/investigations/$id/report",
  component: function Report() {
    const { id } = reportRoute.useParams();
    const navigate = reportRoute.useNavigate();
    const zoom = (from: string, to: string) =>
      void navigate({ to: "/investigations/$id", params: { id }, search: { from, to } });
    return (
      <ReportPage
        id={id}
        chart={<AlertChart investigation={id} onZoom={zoom} />}
        traffic={<TrafficSummary investigation={id} />}
      />
    );
  },
});

export const investigationRoutes = [investigationsRoute, investigationRoute, reportRoute] as const;
