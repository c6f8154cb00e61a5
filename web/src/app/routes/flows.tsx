import { createRoute } from "@tanstack/react-router";
import { parseScope } from "@/url/scope";
import { signedInRoute } from "./root";

const flowRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/flows/$flowId",
  validateSearch: parseScope,
});

const hostRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/hosts/$address",
  validateSearch: parseScope,
});

const conversationsRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/conversations",
  validateSearch: parseScope,
});

const beaconsRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/beacons",
  validateSearch: parseScope,
});

export const flowRoutes = [flowRoute, hostRoute, conversationsRoute, beaconsRoute] as const;
