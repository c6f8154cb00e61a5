import { expect, test } from "vitest";
import { literal, narrow } from "./query";

test.each([
  [443, "443"],
  [true, "true"],
  ["10.0.0.1", "10.0.0.1"],
  ["2001:db8::1", '"2001:db8::1"'],
  ["", '""'],
  ["OR", '"OR"'],
  ["not", '"not"'],
  ["-1", '"-1"'],
  ["*", '"*"'],
  ["a b) OR (c", '"a b) OR (c"'],
  ['say "hi" \\', '"say \\"hi\\" \\\\"'],
])("the value %j is written as %s", (value, written) => {
  expect(literal(value)).toBe(written);
});

test.each([
  [undefined, "z:1"],
  [" ", "z:1"],
  ["z:1", "z:1"],
  ["a:1 b:2", "a:1 b:2 z:1"],
  ["a:1 OR b:2", "(a:1 OR b:2) z:1"],
  ["(a:1)or(b:2)", "((a:1)or(b:2)) z:1"],
  ['a:"x"OR b:2', '(a:"x"OR b:2) z:1'],
  ["(a:1 OR (b:2)) c:3", "(a:1 OR (b:2)) c:3 z:1"],
  ['a:"this OR that"', 'a:"this OR that" z:1'],
  ['a:"(" OR b:")"', '(a:"(" OR b:")") z:1'],
  ["a:\\( OR b:\\)", "(a:\\( OR b:\\)) z:1"],
  ["a:“(” OR b:“)”", "(a:“(” OR b:“)”) z:1"],
])("narrowing %j gives %s", (query, narrowed) => {
  expect(narrow(query, "z:1")).toBe(narrowed);
});

test("a condition goes before the pipe", () => {
  expect(narrow("a or b | groupby proto", "c:1")).toBe("(a or b) c:1 | groupby proto");
  expect(narrow('"a | groupby b"', "c:1")).toBe('"a | groupby b" c:1');
});
