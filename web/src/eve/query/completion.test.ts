import { expect, test } from "vitest";
import { nearestFields, typingAt } from "./completion";

const at = (marked: string) => typingAt(marked.replace("^", ""), marked.indexOf("^"));

test("the word at the caret is a name or a field's value", () => {
  expect(at("a -(src^_i b)")).toMatchObject({ field: undefined, text: "src", start: 4, end: 9 });
  expect(at("a -ip:fd00::^")).toMatchObject({ field: "ip", text: "fd00::", start: 6 });
  expect(at("a | groupby proto, ^")).toMatchObject({ text: "", grouping: true });
});

test("nothing is completed in quotes or between words", () => {
  expect(at('a "b c^')).toBeUndefined();
  expect(at("a ^")).toBeUndefined();
});

test("names that start with the text come first", () => {
  const fields = ["ghost", "http.hostname", "host", "port"].map((name) => ({ name }));
  const names = nearestFields(fields, "Host").map(({ name }) => name);
  expect(names).toEqual(["host", "http.hostname", "ghost"]);
});
