import { createRoute } from "@tanstack/react-router";
import { InboxPage } from "@/features/alerts/InboxPage";
import { parseInboxView } from "@/features/alerts/view";
import { signedInRoute } from "./root";

const alertsRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/alerts",
  validateSearch: parseInboxView,
  component: function Alerts() {
    const view = alertsRoute.useSearch();
    const navigate = alertsRoute.useNavigate();
    return (
      <InboxPage
        key={view.investigation}
        view={view}
        onChange={(change, options) =>
          void navigate({ search: (current) => ({ ...current, ...change }), ...options })
        }
      />
    );
  },
});

export const alertRoutes = [alertsRoute] as const;
