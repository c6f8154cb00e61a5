import { expect, test } from "vitest";
import { enrolCommand } from "./command";

const usual = { name: "", interfaces: " eth0, eth1 ", server: "https://ids:8700", kafka: "k:9092" };

test("lists are tidied, and a name that is left out is the host's", () => {
  expect(enrolCommand(usual, "t").replaceAll(" \\\n ", "")).toBe(
    "sudo LINSANG_ENROLMENT_TOKEN=t .venv/bin/linsang sensor --user nobody --interface eth0,eth1 --server-url https://ids:8700 --kafka k:9092",
  );
});

test("what a shell would act on is quoted", () => {
  expect(enrolCommand({ ...usual, name: "a'; $(b)" }, "t")).toContain(
    `--sensor-name 'a'\\''; $(b)' `,
  );
});
