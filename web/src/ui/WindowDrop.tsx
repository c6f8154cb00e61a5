import { Text, Title } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconFileUpload } from "@tabler/icons-react";
import { useState } from "react";
import classes from "./WindowDrop.module.css";

interface Props {
  title: string;
  hint: string;
  onDrop: (files: File[]) => void;
}

const carriesFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") ?? false;

/** While mounted, the whole window takes dropped files. */
export function WindowDrop({ title, hint, onDrop }: Props) {
  // Each element that the pointer crosses sends its own enter and leave.
  const [depth, setDepth] = useState(0);
  useWindowEvent("dragenter", (event) => {
    if (carriesFiles(event)) setDepth((entered) => entered + 1);
  });
  useWindowEvent("dragleave", (event) => {
    if (carriesFiles(event)) setDepth((entered) => Math.max(0, entered - 1));
  });
  useWindowEvent("dragover", (event) => {
    if (carriesFiles(event)) event.preventDefault();
  });
  useWindowEvent("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    setDepth(0);
    onDrop([...(event.dataTransfer?.files ?? [])]);
  });

  if (depth === 0) return null;
  return (
    <div className={classes.overlay}>
      <IconFileUpload size={40} color="var(--accent)" />
      <Title order={2} fz="xl">
        {title}
      </Title>
      <Text c="dimmed">{hint}</Text>
    </div>
  );
}
