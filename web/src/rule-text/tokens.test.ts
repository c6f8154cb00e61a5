import { expect, test } from "vitest";
import { tokenise } from "./tokens";

const read = (line: string) =>
  tokenise(line).map(({ kind, from, to }) => `${kind} ${line.slice(from, to)}`);

test("what is inside a string is never taken for a keyword", () => {
  expect(read('alert tcp $HOME_NET any -> any 1:9 (msg:"a\\"; b:c"; http.uri; sid:1;)')).toEqual([
    "action alert",
    "variable $HOME_NET",
    "keyword msg",
    'string "a\\"; b:c"',
    "keyword http.uri",
    "keyword sid",
  ]);
});

test("a continuation line and a comment are each read on their own", () => {
  expect(read("  flow:established; \\")).toEqual(["keyword flow"]);
  expect(read("# alert (sid:1;)")).toEqual(["comment # alert (sid:1;)"]);
});
