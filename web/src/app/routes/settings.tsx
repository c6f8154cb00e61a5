import { useQuery } from "@tanstack/react-query";
import { createRoute, lazyRouteComponent, Outlet, redirect } from "@tanstack/react-router";
import { TokensPage } from "@/features/accounts/TokensPage";
import { UsersPage } from "@/features/accounts/UsersPage";
import { AuditPage } from "@/features/audit/AuditPage";
import { parseAuditView } from "@/features/audit/view";
import { NotificationsPage } from "@/features/notifications/NotificationsPage";
import { SensorsPage } from "@/features/sensors/SensorsPage";
import { sessionQuery } from "@/features/session/api/getSession";
import { PasswordPage } from "@/features/session/PasswordPage";
import { Navigation } from "../Navigation";
import { SETTINGS } from "../pages";
import classes from "../Shell.module.css";
import { signedInRoute } from "./root";

const settingsRoute = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/settings",
  component: () => (
    <div className={classes.settings}>
      <Navigation label="Settings" pages={SETTINGS} />
      <div>
        <Outlet />
      </div>
    </div>
  ),
});

const getParentRoute = () => settingsRoute;

const auditRoute = createRoute({
  getParentRoute,
  path: "/audit",
  validateSearch: parseAuditView,
  component: function Audit() {
    const navigate = auditRoute.useNavigate();
    return (
      <AuditPage
        view={auditRoute.useSearch()}
        onChange={(change) => void navigate({ search: (current) => ({ ...current, ...change }) })}
      />
    );
  },
});

const firstRoute = createRoute({
  getParentRoute,
  path: "/",
  beforeLoad: () => {
    throw redirect({ to: "/settings/tokens", replace: true });
  },
});

const tokensRoute = createRoute({ getParentRoute, path: "/tokens", component: TokensPage });

const passwordRoute = createRoute({ getParentRoute, path: "/password", component: PasswordPage });

const sensorsRoute = createRoute({ getParentRoute, path: "/sensors", component: SensorsPage });

const notificationsRoute = createRoute({
  getParentRoute,
  path: "/notifications",
  component: NotificationsPage,
});

const usersRoute = createRoute({
  getParentRoute,
  path: "/users",
  component: function Users() {
    return <UsersPage me={useQuery(sessionQuery).data?.username} />;
  },
});

const referenceRoute = createRoute({
  getParentRoute,
  path: "/api",
  component: lazyRouteComponent(
    () => import("@/features/reference/ReferencePage"),
    "ReferencePage",
  ),
});

export const settingsRoutes = settingsRoute.addChildren([
  firstRoute,
  tokensRoute,
  passwordRoute,
  sensorsRoute,
  notificationsRoute,
  usersRoute,
  auditRoute,
  referenceRoute,
]);
