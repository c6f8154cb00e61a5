/** The pages, and where features meet: a route may compose several, which never import each other. */
import { Button, Flex } from "@mantine/core";
import { IconMapOff } from "@tabler/icons-react";
import { createRouter, Link } from "@tanstack/react-router";
import { onSessionExpired } from "@/api/credentials";
import { rememberSession } from "@/features/session/api/getSession";
import { Empty, Failed, Loading } from "@/ui/States";
import { parseSearch, stringifySearch } from "@/url/searchParams";
import { alertRoutes } from "./routes/alerts";
import { flowRoutes } from "./routes/flows";
import { investigationRoutes } from "./routes/investigations";
import { operationRoutes } from "./routes/operations";
import { rootRoute, signedInRoute } from "./routes/root";
import { ruleRoutes } from "./routes/rules";
import { searchRoutes } from "./routes/search";
import { setupRoute, signInRoute } from "./routes/session";
import { settingsRoutes } from "./routes/settings";

const routeTree = rootRoute.addChildren([
  setupRoute,
  signInRoute,
  signedInRoute.addChildren([
    ...operationRoutes,
    ...alertRoutes,
    ...searchRoutes,
    ...flowRoutes,
    ...investigationRoutes,
    ruleRoutes,
    settingsRoutes,
  ]),
]);

export const router = createRouter({
  routeTree,
  parseSearch,
  stringifySearch,
  notFoundMode: "root",
  defaultPendingComponent: () => <Loading />,
  defaultErrorComponent: ({ error }) => (
    <Flex h="100%">
      <Failed
        title="This page can't be shown"
        error={error instanceof Error ? error : new Error(String(error))}
        onRetry={() => window.location.reload()}
      />
    </Flex>
  ),
  defaultNotFoundComponent: () => (
    <Flex h="100%">
      <Empty
        icon={IconMapOff}
        title="No such page"
        actions={
          <Button component={Link} to="/" variant="default">
            Go to the console
          </Button>
        }
      >
        The address may be mistyped or incomplete.
      </Empty>
    </Flex>
  ),
});

onSessionExpired(() => {
  const next = router.state.location.href;
  rememberSession(null);
  void router.navigate({ to: "/sign-in", search: { next, reason: "expired" }, replace: true });
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
