import { createRoute, redirect, useLocation, useNavigate } from "@tanstack/react-router";
import { useEffect } from "react";
import { queryClient } from "@/api/queryClient";
import { isSetupNeeded } from "@/features/session/api/getSetup";
import { returnPath } from "@/features/session/returnPath";
import { SetupPage } from "@/features/session/SetupPage";
import { SignInPage } from "@/features/session/SignInPage";
import { oneOf, text } from "@/url/searchParams";
import { currentSession, rootRoute } from "./root";

export const signInRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: "/sign-in",
  validateSearch: (search): { next?: string; reason?: "expired" } => ({
    next: text(search.next),
    reason: oneOf(search.reason, ["expired"] as const),
  }),
  beforeLoad: async ({ search }) => {
    if (await currentSession()) throw redirect({ href: returnPath(search.next), replace: true });
    if (await isSetupNeeded()) throw redirect({ to: "/setup", replace: true });
  },
  component: function SignIn() {
    const { next, reason } = signInRoute.useSearch();
    const navigate = useNavigate();
    // Whoever signs in next must not see what the last user's pages had fetched.
    useEffect(() => {
      queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "session" });
    }, []);
    return (
      <SignInPage
        expired={reason === "expired"}
        onSignedIn={() => navigate({ href: returnPath(next), replace: true })}
      />
    );
  },
});

export const setupRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: "/setup",
  beforeLoad: async () => {
    if (!(await isSetupNeeded())) throw redirect({ to: "/", replace: true });
  },
  component: function Setup() {
    const navigate = useNavigate();
    // A fragment is never sent to a server, so the secret stays out of access logs.
    const { hash } = useLocation();
    const secret = new URLSearchParams(hash).get("secret") ?? "";
    return (
      <SetupPage
        key={secret}
        linkedSecret={secret}
        onSignedIn={() => navigate({ to: "/", replace: true })}
      />
    );
  },
});
