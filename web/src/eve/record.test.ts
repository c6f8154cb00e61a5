import { expect, test } from "vitest";
import { flatten, shortAddress, valuesAt } from "./record";

const record = { dns: { rd: false, answers: [{ rdata: "a", ttl: 0 }, { rdata: "b" }], soa: null } };

test("a path looks through lists, and keeps false and zero", () => {
  expect(valuesAt(record, "dns.answers.rdata")).toEqual(["a", "b"]);
  expect(valuesAt(record, "dns.rd")).toEqual([false]);
  expect(valuesAt(record, "dns.soa.serial")).toEqual([]);
  expect(valuesAt(record, "dns")).toEqual([]);
});

test("a record flattens to the names that a query uses", () => {
  expect(Object.fromEntries(flatten(record))).toEqual({
    "dns.rd": [false],
    "dns.answers.rdata": ["a", "b"],
    "dns.answers.ttl": [0],
  });
});

test.each([
  ["2001:0db8:0000:0000:0000:0000:0000:0001", "2001:db8::1"],
  ["192.0.2.1", "192.0.2.1"],
  ["cafe", "cafe"],
])("%s is shown as %s", (address, short) => {
  expect(shortAddress(address)).toBe(short);
});
