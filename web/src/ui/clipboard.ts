import { notifications } from "@mantine/notifications";

/** Browsers offer `navigator.clipboard` only over HTTPS and on loopback; appliances are often neither. */
function copyThroughEvent(text: string): void {
  const supply = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing replaces it on plain HTTP
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  if (!copied) throw new Error("The browser refused to copy.");
}

async function write(text: string): Promise<void> {
  if (window.isSecureContext) await navigator.clipboard.writeText(text);
  else copyThroughEvent(text);
}

/** Copies the text and says whether that worked. */
export function copyText(text: string): void {
  write(text).then(
    () => notifications.show({ message: "Copied", autoClose: 1200, withCloseButton: false }),
    () =>
      notifications.show({
        color: "red",
        message: "The browser refused access to the clipboard. Select the text and copy it.",
      }),
  );
}
