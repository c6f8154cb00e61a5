import { expect, test } from "vitest";
import { placeAfter } from "./completion";

const HEADER = "alert http any any -> any any (";

test.each([
  ["", "action"],
  [`${HEADER}sid:1;)\n# a (note\n`, "action"],
  ["alert ", "protocol"],
  ["alert http [$", "variable"],
  [HEADER, "keyword"],
  [`${HEADER}msg:"a (b)"; \\\n  `, "keyword"],
  [`${HEADER}flow:established,`, "value"],
  ["alert http ", undefined],
  [`${HEADER}msg:"a\\; `, undefined],
  [`${HEADER}content:"`, undefined],
  [`# ${HEADER}`, undefined],
])("after %j it wants: %s", (before, wants) => {
  expect(placeAfter(before)?.wants).toBe(wants);
});
