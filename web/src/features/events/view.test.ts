import { expect, test } from "vitest";
import { parseEventView } from "./view";

test("nonsense in the URL is dropped, and the rest kept", () => {
  expect(parseEventView({ q: "a", from: "yesterday", order: "up", event: "" })).toEqual({ q: "a" });
});
