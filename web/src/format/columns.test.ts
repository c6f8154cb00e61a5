import { expect, test } from "vitest";
import { splitAtColumn } from "./columns";

test("a column counts characters, not UTF-16 units", () => {
  expect(splitAtColumn('msg:"🦝"; contnet:"a";', 10)).toEqual({
    before: 'msg:"🦝"; ',
    word: "contnet",
    after: ':"a";',
  });
});

test("a quoted text is one word, and so is a lone sign", () => {
  expect(splitAtColumn('a:"b \\" c" d', 3).word).toBe('"b \\" c"');
  expect(splitAtColumn("a ((b", 3).word).toBe("(");
});

test("a column past the end points at nothing", () => {
  expect(splitAtColumn("a:", 9)).toEqual({ before: "a:", word: "", after: "" });
});
