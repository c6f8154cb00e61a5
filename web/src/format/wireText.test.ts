import { expect, test } from "vitest";
import { visible, visibleLines, webLink } from "./wireText";

test("characters that hide or reorder text are spelled out", () => {
  expect(visible("invoice\u202efdp.exe\u200b\n")).toBe("invoice\\u{202e}fdp.exe\\u{200b}\\u{a}");
  expect(visibleLines("a\0\n\tb")).toBe("a\\u{0}\n\tb");
});

test("ordinary text in any script is left alone", () => {
  expect(visible("bücher.example 例え <b>")).toBe("bücher.example 例え <b>");
});

test.each(["http://example.com/a?b=c", "https://example.com/"])("%s is a link", (url) => {
  expect(webLink(url)).toBe(url);
});

test.each([
  "javascript:alert(1)//https://example.com",
  "data:text/html,x",
  "file:///etc/passwd",
  "//example.com",
  " https://example.com",
  "https://",
  "https://[",
  "example.com",
])("%s is not a link", (text) => {
  expect(webLink(text)).toBeUndefined();
});
