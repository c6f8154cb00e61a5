import { upload, type UploadOptions } from "@/api/upload";
import { remember } from "./cache";

export async function uploadCapture(file: File, options: UploadOptions) {
  return remember(await upload("/api/v1/investigations", file, options));
}
