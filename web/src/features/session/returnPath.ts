/** Where to go after signing in. The URL can come from anyone, so it may only name a page of ours. */
export function returnPath(next: string | undefined): string {
  return next !== undefined && /^\/(?![/\\])[^\s\\]*$/.test(next) ? next : "/";
}
