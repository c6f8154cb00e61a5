import { createRoute, Outlet } from "@tanstack/react-router";
import { SectionTabs } from "@/features/rules/SectionTabs";
import { RULES } from "../pages";
import { signedInRoute } from "./root";

/** The parent of every page under /rules. */
export const rulesSection = createRoute({
  getParentRoute: () => signedInRoute,
  path: "/rules",
  component: () => (
    <>
      <SectionTabs pages={RULES} />
      <Outlet />
    </>
  ),
});
