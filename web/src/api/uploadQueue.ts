/** Uploads that go on while the user moves between pages, and are listed until dismissed. */
import { createStore } from "@/ui/store";
import type { UploadOptions } from "./upload";

export interface Upload<Result, Payload = File> {
  id: number;
  payload: Payload;
  /** From 0 to 1. */
  sent: number;
  result?: Result;
  error?: Error;
  /** Stops it if it is still running, and takes it off the list. */
  dismiss: () => void;
}

export function createUploadQueue<Result, Payload = File>(
  send: (payload: Payload, options: UploadOptions) => Promise<Result>,
) {
  const uploads = createStore<Upload<Result, Payload>[]>([]);
  let lastId = 0;
  // One at a time: a browser has six connections to a server, and the console needs some of them.
  let last: Promise<unknown> = Promise.resolve();

  /** Resolves once the upload has a result or an error. Cancelling is an error that nobody sees. */
  function start(payload: Payload): Promise<Upload<Result, Payload>> {
    const id = ++lastId;
    const cancellation = new AbortController();
    const dismiss = () => {
      cancellation.abort();
      uploads.update((all) => all.filter((one) => one.id !== id));
    };
    let upload: Upload<Result, Payload> = { id, payload, sent: 0, dismiss };
    const amend = (change: Partial<Upload<Result, Payload>>) => {
      upload = { ...upload, ...change };
      uploads.update((all) => all.map((one) => (one.id === id ? upload : one)));
      return upload;
    };
    uploads.update((all) => [...all, upload]);

    const options = { signal: cancellation.signal, onProgress: (sent: number) => amend({ sent }) };
    const finished = last
      .then(() => send(payload, options))
      .then(
        (result) => amend({ result }),
        (error: unknown) =>
          amend({ error: error instanceof Error ? error : new Error(String(error)) }),
      );
    last = finished;
    return finished;
  }

  return {
    start,
    useUploads: uploads.useValue,
    isBusy: () => uploads.get().some(({ result, error }) => !result && !error),
    dismissAll: () => {
      for (const upload of uploads.get()) upload.dismiss();
    },
  };
}
