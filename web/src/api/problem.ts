/** Failed requests, as errors whose message is a sentence for the user. */

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 when no answer came. */
    readonly status: number,
    /** The RFC 9457 problem details, with their extension members. */
    readonly problem: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

export function unreachable(): ApiError {
  return new ApiError("The server can't be reached. Check that Linsang is running.", 0);
}

/** `body` may be anything: a proxy in front of the server sends its own error pages. */
export function refusal(status: number, body: unknown): ApiError {
  const problem: Record<string, unknown> = typeof body === "object" ? { ...body } : {};
  const said = [problem.detail, problem.title].find(
    (text): text is string => typeof text === "string" && text !== "",
  );
  return new ApiError(said ?? `The server answered with HTTP status ${status}.`, status, problem);
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}
