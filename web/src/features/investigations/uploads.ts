import { createUploadQueue, type Upload } from "@/api/uploadQueue";
import { uploadCapture } from "./api/uploadCapture";
import type { Investigation } from "./investigation";

export type CaptureUpload = Upload<Investigation>;

export const captureUploads = createUploadQueue(uploadCapture);

/** Resolves to the new investigation, which takes the upload's place in the list, or to nothing. */
export async function startUpload(file: File): Promise<Investigation | undefined> {
  const { result, dismiss } = await captureUploads.start(file);
  if (result) dismiss();
  return result;
}
