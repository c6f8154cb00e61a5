import { useNavigate, useRouter } from "@tanstack/react-router";
import { useRoleAtLeast } from "@/api/role";
import { WindowDrop } from "@/ui/WindowDrop";
import { startUpload } from "./uploads";

export const CAPTURE_FORMATS = "pcap, pcapng or eve.json, compressed or in an archive";

/** Uploads files as one investigation, shown in the list, and opens it unless the user has moved on. */
export function useUploadCaptures(): (files: File[]) => void {
  const navigate = useNavigate();
  const router = useRouter();
  const upload = async (files: File[]) => {
    const uploading = startUpload(files);
    await navigate({ to: "/investigations" });
    const made = await uploading;
    if (made && router.state.location.pathname === "/investigations") {
      await navigate({ to: "/investigations/$id", params: { id: made.id } });
    }
  };
  return (files) => void upload(files);
}

export function CaptureDrop() {
  const upload = useUploadCaptures();
  if (!useRoleAtLeast("analyst")) return null;
  return (
    <WindowDrop
      title="Drop to analyse"
      hint={`${CAPTURE_FORMATS}. Several files become one investigation.`}
      onDrop={upload}
    />
  );
}
