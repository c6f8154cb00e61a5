/** Sends a file as multipart `file`. It uses XMLHttpRequest because `fetch` reports no upload progress. */
import { csrfHeaders, noteStatus } from "./credentials";
import { ApiError, refusal } from "./problem";
import type { paths } from "./schema";

type UploadPath = "/api/v1/investigations" | "/api/v1/rules/import";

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

export function upload<Path extends UploadPath>(
  path: Path,
  file: File,
  { signal, onProgress }: UploadOptions,
): Promise<Accepted<Path>> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", path);
    request.responseType = "json";
    for (const [name, value] of Object.entries(csrfHeaders()))
      request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(total > 0 ? loaded / total : 0);
    request.onerror = () => reject(new ApiError(BROKEN_OFF, 0));
    request.onabort = () => reject(new DOMException("The upload was cancelled.", "AbortError"));
    request.onload = () => {
      noteStatus(request.status);
      if (request.status < 300) resolve(request.response as Accepted<Path>);
      else reject(refusal(request.status, request.response));
    };
    signal.addEventListener("abort", () => request.abort());

    const form = new FormData();
    form.append("file", file);
    request.send(form);
  });
}
