import { Link, useLocation } from "@tanstack/react-router";
import { useRoles } from "@/api/role";
import { parseScope } from "@/url/scope";
import type { PageLink } from "./pages";
import classes from "./Shell.module.css";

export function Navigation({ label, pages }: { label: string; pages: PageLink[] }) {
  const roles = useRoles();
  const { pathname, search } = useLocation();
  // An investigation's own page has a time range too, which means nothing for live data.
  const scope = pathname.startsWith("/investigations") ? {} : parseScope(search);
  return (
    <nav className={classes.links} aria-label={label}>
      {pages
        .filter(({ role = "viewer" }) => roles.includes(role))
        .map(({ to, label, scoped }) => (
          <Link
            key={to}
            to={to as string}
            search={scoped ? scope : {}}
            activeOptions={{ exact: to === "/", includeSearch: false }}
          >
            {label}
          </Link>
        ))}
    </nav>
  );
}
