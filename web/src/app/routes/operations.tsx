import { createRoute, redirect } from "@tanstack/react-router";
import { parseScope, type Scope } from "@/url/scope";
import { text } from "@/url/searchParams";
import { signedInRoute } from "./root";

const overviewRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/",
  validateSearch: parseScope,
  beforeLoad: () => {
    throw redirect({ to: "/investigations", replace: true });
  },
});

const performanceRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/performance",
  validateSearch: (search): Scope & { sensor?: string } => ({
    ...parseScope(search),
    sensor: text(search.sensor),
  }),
});

export const operationRoutes = [overviewRoute, performanceRoute] as const;
