import { expect, test } from "vitest";
import { parseEventView, selectionOf } from "./view";

test("nonsense in the URL is dropped, and the rest kept", () => {
  expect(parseEventView({ q: "a", from: "yesterday", order: "up", event: "" })).toEqual({ q: "a" });
});

test("a range stops short of its end, where the next bar starts", () => {
  const view = parseEventView({ from: "2019-05-15T08:00:00Z", to: "2019-05-15T09:00:00Z" });
  expect(selectionOf(view)).toEqual({
    from: "2019-05-15T08:00:00.000Z",
    to: "2019-05-15T08:59:59.999999Z",
  });
});
