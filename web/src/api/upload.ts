/** Sends files. It uses XMLHttpRequest because `fetch` reports no upload progress. */
import { csrfHeaders, noteStatus } from "./credentials";
import { ApiError, refusal } from "./problem";
import type { paths } from "./schema";

type UploadPath = "/api/v1/investigations" | "/api/v1/feeds/upload";

type Responses<Path extends UploadPath> = paths[Path]["post"]["responses"];

type Accepted<Path extends UploadPath> = Responses<Path>[keyof Responses<Path> &
  (201 | 202)] extends {
  content: { "application/json": infer Body };
}
  ? Body
  : never;

export interface UploadOptions {
  signal: AbortSignal;
  /** Called with the share sent so far, from 0 to 1. */
  onProgress: (sent: number) => void;
}

const BROKEN_OFF =
  "The upload broke off. Check that the server is running, and that this is a readable file and not a folder.";

/** Sends a whole file as the multipart part `file`. */
export async function upload<Path extends UploadPath>(
  path: Path,
  file: File,
  options: UploadOptions,
): Promise<Accepted<Path>> {
  const form = new FormData();
  form.append("file", file);
  return (await send("POST", path, form, options)) as Accepted<Path>;
}

/** Resolves to the JSON of the answer. */
export function send(
  method: string,
  url: string,
  body: Blob | FormData,
  { signal, onProgress }: UploadOptions,
): Promise<unknown> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    request.open(method, url);
    request.responseType = "json";
    for (const [name, value] of Object.entries(csrfHeaders()))
      request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(total > 0 ? loaded / total : 0);
    request.onerror = () => reject(new ApiError(BROKEN_OFF, 0));
    request.onabort = () => reject(new DOMException("The upload was cancelled.", "AbortError"));
    request.onload = () => {
      noteStatus(request.status);
      if (request.status < 300) resolve(request.response);
      else reject(refusal(request.status, request.response));
    };
    request.onloadend = () => signal.removeEventListener("abort", abort);
    signal.addEventListener("abort", abort);
    request.send(body);
  });
}
