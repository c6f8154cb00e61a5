import { expect, test } from "vitest";
import { parseSearch, stringifySearch } from "./searchParams";

test.each(["443", '"quoted"', "true", "a&b=c#d +%3A", "ip:2001:db8::1"])(
  "the query %s comes back from the URL unchanged",
  (q) => {
    expect(parseSearch(stringifySearch({ q }))).toEqual({ q });
  },
);

test("what is unset leaves no trace in the URL", () => {
  expect(stringifySearch({ q: "", type: undefined })).toBe("");
});
