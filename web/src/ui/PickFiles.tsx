import { FileButton, type ButtonProps, Button } from "@mantine/core";
import { useRef } from "react";

interface Props extends ButtonProps {
  onPick: (files: File[]) => void;
}

/** A button that opens the file chooser. It filters nothing: the server goes by content, not name. */
export function PickFiles({ onPick, ...button }: Props) {
  const reset = useRef<() => void>(null);
  const pick = (files: File[]) => {
    if (files.length > 0) onPick(files);
    // Without this, choosing the same file again would be no change.
    reset.current?.();
  };
  return (
    <FileButton multiple resetRef={reset} onChange={pick}>
      {(opens) => <Button {...opens} {...button} />}
    </FileButton>
  );
}
