import { createRootRoute, createRoute, redirect } from "@tanstack/react-router";
import { queryClient } from "@/api/queryClient";
import { sessionQuery } from "@/features/session/api/getSession";
import { Shell } from "../Shell";

export const rootRoute = createRootRoute();

export function currentSession() {
  return queryClient.query({ ...sessionQuery, staleTime: "static" });
}

/** The parent of every page that needs a session. */
export const signedInRoute = createRoute({
  getParentRoute: () => rootRoute,
  id: "signed-in",
  beforeLoad: async ({ location }) => {
    if (await currentSession()) return;
    const next = location.pathname === "/" ? undefined : location.href;
    throw redirect({ to: "/sign-in", search: { next }, replace: true });
  },
  component: Shell,
});
