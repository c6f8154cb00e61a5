import { expect, test } from "vitest";
import { BLANK, conditionsOf } from "./suppression";

test.each([
  ["", 1, null],
  [" 2001 ", 1, 2001],
  ["sid:2001;", 1, 2001],
  ["3:7", 3, 7],
])("the rule %j is read", (rule, gid, sid) => {
  expect(conditionsOf({ ...BLANK, rule })).toMatchObject({ gid, sid });
});

test.each(["20o1", "3:", "1 2"])("the mistyped rule %j is not taken for every rule", (rule) => {
  expect(conditionsOf({ ...BLANK, rule, source: "10.0.0.1" })).toBeUndefined();
});
