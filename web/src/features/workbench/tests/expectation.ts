export const MUST = { match: "Must match", no_match: "Must not match" };
