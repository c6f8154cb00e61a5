import { Link } from "@tanstack/react-router";
import { useRoles, type Role } from "@/api/role";
import classes from "./SectionTabs.module.css";

export function SectionTabs({ pages }: { pages: { to?: string; label: string; role?: Role }[] }) {
  const roles = useRoles();
  return (
    <nav className={classes.tabs} aria-label="Rule management">
      {pages
        .filter(({ role = "viewer" }) => roles.includes(role))
        .map(({ to, label }) => (
          <Link key={to} to={to} activeOptions={{ exact: true, includeSearch: false }}>
            {label}
          </Link>
        ))}
    </nav>
  );
}
