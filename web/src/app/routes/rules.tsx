import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { RulesPage } from "@/features/rules/RulesPage";
import { parseRulesView } from "@/features/rules/view";
import { signedInRoute } from "./root";

const rulesRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/rules",
  validateSearch: parseRulesView,
  component: function Rules() {
    const navigate = rulesRoute.useNavigate();
    return (
      <RulesPage
        view={rulesRoute.useSearch()}
        onChange={(change, options) =>
          void navigate({ search: (current) => ({ ...current, ...change }), ...options })
        }
      />
    );
  },
});

const addRulesRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/rules/new",
  // CodeMirror is large, and only this page needs it.
  component: lazyRouteComponent(
    () => import("@/features/rules/editor/AddRulesPage"),
    "AddRulesPage",
  ),
});

export const ruleRoutes = [rulesRoute, addRulesRoute] as const;
