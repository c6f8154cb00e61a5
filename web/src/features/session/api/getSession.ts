import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { setCsrfToken } from "@/api/credentials";
import { hasStatus } from "@/api/problem";
import { queryClient } from "@/api/queryClient";

export type Session = Schemas["Session"];

/** The session, or null when signed out. It is read again on focus: another tab may have replaced it. */
export const sessionQuery = queryOptions({
  queryKey: ["session"],
  staleTime: 2000,
  queryFn: async (): Promise<Session | null> => {
    try {
      const session = await answer(client.GET("/api/v1/session"));
      setCsrfToken(session.csrf_token);
      return session;
    } catch (error) {
      if (hasStatus(error, 401)) return null;
      throw error;
    }
  },
});

export function rememberSession(session: Session | null): void {
  setCsrfToken(session?.csrf_token);
  queryClient.setQueryData(sessionQuery.queryKey, session);
}
