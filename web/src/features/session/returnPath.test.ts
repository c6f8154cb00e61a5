import { expect, test } from "vitest";
import { returnPath } from "./returnPath";

test("a page of the console is returned to, with its view", () => {
  expect(returnPath("/rules?q=a+b")).toBe("/rules?q=a+b");
});

test.each([
  undefined,
  "https://example.com",
  "//example.com",
  "/\\example.com",
  "/\t/example.com",
  "javascript:alert(1)",
])("%j leads home instead", (next) => {
  expect(returnPath(next)).toBe("/");
});
