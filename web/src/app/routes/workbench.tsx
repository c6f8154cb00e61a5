import { createRoute } from "@tanstack/react-router";
import { lazy } from "react";
import { parseWorkbenchView } from "@/features/workbench/view";
import { rulesSection } from "./rulesSection";

// CodeMirror is large, and only this page needs it.
const WorkbenchPage = lazy(async () => ({
  default: (await import("@/features/workbench/WorkbenchPage")).WorkbenchPage,
}));

const workbenchRoute = createRoute({
  getParentRoute: () => rulesSection,
  path: "/workbench",
  validateSearch: parseWorkbenchView,
  wrapInSuspense: true,
  component: function Workbench() {
    const navigate = workbenchRoute.useNavigate();
    return (
      <WorkbenchPage
        view={workbenchRoute.useSearch()}
        onChange={(change, options) =>
          void navigate({ search: (current) => ({ ...current, ...change }), ...options })
        }
      />
    );
  },
});

export const workbenchRoutes = [workbenchRoute] as const;
