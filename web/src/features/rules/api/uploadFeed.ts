import { upload, type UploadOptions } from "@/api/upload";
import { refreshing } from "./cache";

/** Makes a source of the file, or replaces the one that has its name. */
export function uploadFeed(file: File, options: UploadOptions) {
  return refreshing(upload("/api/v1/feeds/upload", file, options));
}
