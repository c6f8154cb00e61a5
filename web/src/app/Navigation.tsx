import { Link } from "@tanstack/react-router";
import { useRoles } from "@/api/role";
import type { PageLink } from "./pages";
import classes from "./Shell.module.css";

export function Navigation({ label, pages }: { label: string; pages: PageLink[] }) {
  const roles = useRoles();
  return (
    <nav className={classes.links} aria-label={label}>
      {pages
        .filter(({ role = "viewer" }) => roles.includes(role))
        .map((page) => (
          <Link key={page.to} to={page.to}>
            {page.label}
          </Link>
        ))}
    </nav>
  );
}
