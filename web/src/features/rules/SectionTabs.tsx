import { Link } from "@tanstack/react-router";
import classes from "./SectionTabs.module.css";

export function SectionTabs({ pages }: { pages: { to?: string; label: string }[] }) {
  return (
    <nav className={classes.tabs} aria-label="Rule management">
      {pages.map(({ to, label }) => (
        <Link key={to} to={to} activeOptions={{ exact: true, includeSearch: false }}>
          {label}
        </Link>
      ))}
    </nav>
  );
}
