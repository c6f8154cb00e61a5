import { createRoute } from "@tanstack/react-router";
import { parseScope, type Scope } from "@/url/scope";
import { text } from "@/url/searchParams";
import { signedInRoute } from "./root";

const alertsRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/alerts",
  validateSearch: (search): Scope & { q?: string } => ({
    ...parseScope(search),
    q: text(search.q),
  }),
});

export const alertRoutes = [alertsRoute] as const;
