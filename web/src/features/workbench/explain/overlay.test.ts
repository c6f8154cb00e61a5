import { expect, test } from "vitest";
import { textRuns } from "@/eve/detail/payload";
import { overlay } from "./overlay";

test("where two markings meet, the first wins", () => {
  const bytes = new TextEncoder().encode("abcdef");
  expect(overlay([textRuns(bytes, [[2, 4]]), textRuns(bytes, [[1, 3]])])).toEqual([
    { text: "a", layer: -1 },
    { text: "b", layer: 1 },
    { text: "cd", layer: 0 },
    { text: "ef", layer: -1 },
  ]);
});
