/** The signed-in user's role, for hiding what the server would refuse. The server does the enforcing. */
import { createContext, use } from "react";
import type { Schemas } from "./client";

type Role = Schemas["Role"];

const ASCENDING: Role[] = ["viewer", "analyst", "admin"];

export const RoleContext = createContext<Role>("viewer");

export function useRoleAtLeast(role: Role): boolean {
  return ASCENDING.indexOf(use(RoleContext)) >= ASCENDING.indexOf(role);
}
