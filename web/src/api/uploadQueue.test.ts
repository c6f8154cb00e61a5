import { expect, test } from "vitest";
import { createUploadQueue } from "./uploadQueue";

const file = (name: string) => new File([], name);

test("files go one at a time, and a failure doesn't stop the next", async () => {
  const log: string[] = [];
  const queue = createUploadQueue(async ({ name }) => {
    log.push(`start ${name}`);
    await new Promise((resolve) => setTimeout(resolve));
    log.push(`end ${name}`);
    if (name === "bad") throw new Error("refused");
    return name;
  });
  const both = Promise.all([queue.start(file("bad")), queue.start(file("good"))]);
  expect(queue.isBusy()).toBe(true);

  const [bad, good] = await both;
  expect(log).toEqual(["start bad", "end bad", "start good", "end good"]);
  expect([bad.error?.message, good.result, queue.isBusy()]).toEqual(["refused", "good", false]);
});

test("dismissing an upload cancels it", async () => {
  const queue = createUploadQueue((_, { signal }) => Promise.resolve(signal.aborted));
  const started = queue.start(file("a"));
  queue.dismissAll();
  expect((await started).result).toBe(true);
});
