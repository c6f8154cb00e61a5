import { createUploadQueue, type Upload } from "@/api/uploadQueue";
import { uploadCapture } from "./api/uploadCapture";
import type { Investigation } from "./investigation";

export type CaptureUpload = Upload<Investigation, File[]>;

export const captureUploads = createUploadQueue(uploadCapture);

/** Resolves to the new investigation, which takes the upload's place in the list, or to nothing. */
export async function startUpload(files: File[]): Promise<Investigation | undefined> {
  const { result, dismiss } = await captureUploads.start(files);
  if (result) dismiss();
  return result;
}
