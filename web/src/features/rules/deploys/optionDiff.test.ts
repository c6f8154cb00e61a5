import { expect, test } from "vitest";
import { compareOptions } from "./optionDiff";

const BEFORE = 'alert ip any any -> any any (content:"a\\;b"; nocase; content:"c"; nocase; rev:1;)';
const AFTER = 'drop ip any any -> any any (content:"a\\;b"; content:"c"; nocase; rev:2;)';

test("only what differs is marked, and both rules can be read back", () => {
  const joined = (...kinds: string[]) =>
    compareOptions(BEFORE, AFTER)
      .filter((part) => kinds.includes(part.as))
      .map((part) => part.text)
      .join("");
  expect([joined("del"), joined("ins")]).toEqual(["alert  nocase; rev:1;", "drop  rev:2;"]);
  expect([joined("span", "del"), joined("span", "ins")]).toEqual([BEFORE, AFTER]);
});
