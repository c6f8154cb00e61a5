import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { RulesPage } from "@/features/rules/RulesPage";
import { parseRulesView } from "@/features/rules/view";
import { rulesSection } from "./rulesSection";
import { suppressionRoutes } from "./suppressions";
import { workbenchRoutes } from "./workbench";

const rulesRoute = createRoute({
  getParentRoute: () => rulesSection,
  path: "/",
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
  getParentRoute: () => rulesSection,
  path: "/new",
  // CodeMirror is large, and only this page needs it.
  component: lazyRouteComponent(
    () => import("@/features/rules/editor/AddRulesPage"),
    "AddRulesPage",
  ),
});

export const ruleRoutes = rulesSection.addChildren([
  rulesRoute,
  addRulesRoute,
  ...suppressionRoutes,
  ...workbenchRoutes,
]);
