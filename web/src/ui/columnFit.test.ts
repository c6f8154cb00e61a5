import { expect, test } from "vitest";
import { fitColumns } from "./columnFit";

const columns = [
  { name: "a", width: 100 },
  { name: "b", width: 100, expendable: 2 },
  { name: "c", width: 100, expendable: 1 },
  { name: "d", width: 100, onlyFrom: 500 },
];

test.each([
  [500, "abcd"],
  [499, "abc"],
  [300, "abc"],
  [299, "ac"],
  [199, "a"],
  [10, "a"],
])("at %d pixels the table keeps %s", (width, kept) => {
  expect(
    fitColumns(columns, width)
      .map(({ name }) => name)
      .join(""),
  ).toBe(kept);
});
