/** What a request needs beyond the session cookie, which scripts can't read. */

let csrfToken: string | undefined;

export function setCsrfToken(token: string | undefined): void {
  csrfToken = token;
}

export function csrfHeaders(): Record<string, string> {
  return csrfToken ? { "X-CSRF-Token": csrfToken } : {};
}

let expiryListener: (() => void) | undefined;

/** Names the one function to call when the server stops accepting a session that it had accepted. */
export function onSessionExpired(listener: () => void): void {
  expiryListener = listener;
}

export function noteStatus(status: number): void {
  if (status !== 401 || csrfToken === undefined) return;
  csrfToken = undefined;
  expiryListener?.();
}
