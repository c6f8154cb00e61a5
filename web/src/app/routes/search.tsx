import { createRoute } from "@tanstack/react-router";
import { parseScope, type Scope } from "@/url/scope";
import { text } from "@/url/searchParams";
import { signedInRoute } from "./root";

const searchRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/search",
  validateSearch: (search): Scope & { q?: string } => ({
    ...parseScope(search),
    q: text(search.q),
  }),
});

export const searchRoutes = [searchRoute] as const;
