import { Anchor, Group, Loader, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { createUploadQueue, type Upload } from "@/api/uploadQueue";
import { formatShare } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { Notice } from "@/ui/Notice";
import { WindowDrop } from "@/ui/WindowDrop";
import { uploadFeed } from "./api/uploadFeed";
import { Outcome } from "./Outcome";
import type { Deployment } from "./rule";

export const ruleImports = createUploadQueue(uploadFeed);

export function importFiles(files: File[]): void {
  for (const file of files) void ruleImports.start(file);
}

export function RuleDrop() {
  return (
    <WindowDrop
      title="Drop to import rules"
      hint="A .rules file, or a tar.gz or zip archive. It becomes a source."
      onDrop={importFiles}
    />
  );
}

/** Each import's progress, and then what came of it. */
export function ImportNotices() {
  return ruleImports.useUploads().map((upload) => <ImportNotice key={upload.id} upload={upload} />);
}

export function Working({ children }: { children: ReactNode }) {
  return (
    <Group gap={10} px={11} py={6} bd="1px solid var(--border)" bdrs={6} role="status">
      <Loader size={14} />
      <Text>{children}</Text>
    </Group>
  );
}

function ImportNotice({ upload }: { upload: Upload<Deployment> }) {
  const { sent, result, error, dismiss } = upload;
  const name = <b>{visible(upload.payload.name)}</b>;
  if (error) {
    return (
      <Notice tone="danger" onClose={dismiss}>
        Nothing was imported from {name}. {visible(error.message)}
      </Notice>
    );
  }
  if (result) return <Outcome deployment={result} onClose={dismiss} />;
  return sent < 1 ? (
    <Working>
      Uploading {name}, {formatShare(sent)}.{" "}
      <Anchor component="button" onClick={dismiss}>
        Cancel
      </Anchor>
    </Working>
  ) : (
    <Working>
      The engine is checking and compiling the rules in {name}. A large set takes a while; you can
      leave this page.
    </Working>
  );
}
