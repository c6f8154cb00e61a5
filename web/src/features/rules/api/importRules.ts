import { upload, type UploadOptions } from "@/api/upload";
import { refreshRules } from "./cache";

/** Stores the rules that the engine accepts, and lists the others. */
export async function importRules(file: File, options: UploadOptions) {
  const changes = await upload("/api/v1/rules/import", file, options);
  await refreshRules();
  return changes;
}
