import { createRoute } from "@tanstack/react-router";
import { SuppressionsPage } from "@/features/suppressions/SuppressionsPage";
import { parseSuppressionsView } from "@/features/suppressions/view";
import { rulesSection } from "./rulesSection";

const suppressionsRoute = createRoute({
  getParentRoute: () => rulesSection,
  path: "/suppressions",
  validateSearch: parseSuppressionsView,
  component: function Suppressions() {
    const navigate = suppressionsRoute.useNavigate();
    return (
      <SuppressionsPage
        view={suppressionsRoute.useSearch()}
        onChange={(change, options) =>
          void navigate({ search: (current) => ({ ...current, ...change }), ...options })
        }
      />
    );
  },
});

export const suppressionRoutes = [suppressionsRoute] as const;
