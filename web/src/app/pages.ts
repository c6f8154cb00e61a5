/** What the navigation offers: a line for each page. Without a `role`, everyone sees it. */
import type { LinkProps } from "@tanstack/react-router";
import type { Role } from "@/api/role";

export interface PageLink {
  to: LinkProps["to"];
  label: string;
  role?: Role;
}

export const SECTIONS: PageLink[] = [
  { to: "/investigations", label: "Investigations" },
  { to: "/rules", label: "Rules" },
  { to: "/settings", label: "Settings" },
];

export const SETTINGS: PageLink[] = [
  { to: "/settings/tokens", label: "Tokens" },
  { to: "/settings/password", label: "Password" },
  { to: "/settings/users", label: "Users", role: "admin" },
  { to: "/settings/audit", label: "Audit log", role: "admin" },
  { to: "/settings/api", label: "API reference" },
];
