import { createRoute } from "@tanstack/react-router";
import { SearchPage } from "@/features/events/SearchPage";
import { parseEventView, type EventView } from "@/features/events/view";
import { parseScope, type Scope } from "@/url/scope";
import { signedInRoute } from "./root";

const searchRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/search",
  validateSearch: (search): Scope & EventView => ({
    ...parseEventView(search),
    ...parseScope(search),
  }),
  component: function Search() {
    const { investigation, ...view } = searchRoute.useSearch();
    const navigate = searchRoute.useNavigate();
    return (
      <SearchPage
        key={investigation}
        investigation={investigation}
        view={view}
        onChange={(change, options) =>
          void navigate({ search: (current) => ({ ...current, ...change }), ...options })
        }
      />
    );
  },
});

export const searchRoutes = [searchRoute] as const;
