import { createRoute } from "@tanstack/react-router";
import { EventExplorer } from "@/features/events/EventExplorer";
import { parseEventView } from "@/features/events/view";
import { isRunning } from "@/features/investigations/investigation";
import { InvestigationPage } from "@/features/investigations/InvestigationPage";
import { InvestigationsPage } from "@/features/investigations/InvestigationsPage";
import { signedInRoute } from "./root";

export const investigationsRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/investigations",
  component: InvestigationsPage,
});

export const investigationRoute = createRoute({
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
