import { expect, test } from "vitest";
import { sections } from "./sections";

test("protocols lead, bookkeeping trails, and what is shown elsewhere is left out", () => {
  const found = sections({
    timestamp: "2019-05-15T08:11:18.955582+0000",
    proto: "TCP",
    alert: { signature: "A", action: "allowed", metadata: { confidence: ["High"] } },
    flow: { pkts_toserver: 3 },
    ssh: { client: { software_version: "x" } },
    payload: "AA==",
  });
  expect(found.map(({ title, fields }) => [title, ...fields.keys()])).toEqual([
    ["SSH", "ssh.client.software_version"],
    ["Rule metadata", "alert.metadata.confidence"],
    ["Flow", "flow.pkts_toserver"],
    ["Record", "proto", "alert.action"],
  ]);
});
