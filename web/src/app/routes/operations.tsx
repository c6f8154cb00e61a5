import { createRoute } from "@tanstack/react-router";
import { OverviewPage } from "@/features/overview/OverviewPage";
import { PerformancePage } from "@/features/performance/PerformancePage";
import { parsePerformanceView } from "@/features/performance/view";
import { parseScope } from "@/url/scope";
import { signedInRoute } from "./root";

const overviewRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/",
  validateSearch: parseScope,
  component: function Overview() {
    const scope = overviewRoute.useSearch();
    const navigate = overviewRoute.useNavigate();
    return (
      <OverviewPage
        key={scope.investigation}
        scope={scope}
        onChange={(change) => void navigate({ search: (current) => ({ ...current, ...change }) })}
      />
    );
  },
});

const performanceRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/performance",
  validateSearch: parsePerformanceView,
  component: function Performance() {
    const navigate = performanceRoute.useNavigate();
    return (
      <PerformancePage
        view={performanceRoute.useSearch()}
        onChange={(change) => void navigate({ search: (current) => ({ ...current, ...change }) })}
      />
    );
  },
});

export const operationRoutes = [overviewRoute, performanceRoute] as const;
