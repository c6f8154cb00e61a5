import { useNavigate, useRouter } from "@tanstack/react-router";
import { useRoleAtLeast } from "@/api/role";
import { WindowDrop } from "@/ui/WindowDrop";
import { startUpload } from "./uploads";

export const CAPTURE_FORMATS = "pcap or pcapng, gzipped or not";

/** Uploads captures, showing them in the list. A lone one is opened, unless the user has moved on. */
export function useUploadCaptures(): (files: File[]) => void {
  const navigate = useNavigate();
  const router = useRouter();
  const upload = async (files: File[]) => {
    const uploading = Promise.all(files.map(startUpload));
    await navigate({ to: "/investigations" });
    const [only, ...others] = await uploading;
    if (only && others.length === 0 && router.state.location.pathname === "/investigations") {
      await navigate({ to: "/investigations/$id", params: { id: only.id } });
    }
  };
  return (files) => void upload(files);
}

export function CaptureDrop() {
  const upload = useUploadCaptures();
  if (!useRoleAtLeast("analyst")) return null;
  return <WindowDrop title="Drop to analyse" hint={CAPTURE_FORMATS} onDrop={upload} />;
}
