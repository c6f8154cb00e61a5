import { Anchor, Group, Loader, Text } from "@mantine/core";
import { createUploadQueue, type Upload } from "@/api/uploadQueue";
import { formatShare } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { Notice, Notices } from "@/ui/Notice";
import { importRules } from "./api/importRules";
import { describeChanges } from "./changes";
import { FaultList } from "./FaultList";
import { faultsOf, type RuleChanges } from "./rule";

export const ruleImports = createUploadQueue(importRules);

/** Each import's progress, and then what came of it. */
export function ImportNotices() {
  return (
    <Notices>
      {ruleImports.useUploads().map((upload) => (
        <ImportNotice key={upload.id} upload={upload} />
      ))}
    </Notices>
  );
}

function ImportNotice({ upload }: { upload: Upload<RuleChanges> }) {
  const { sent, result, error, dismiss } = upload;
  const name = <b>{visible(upload.payload.name)}</b>;
  if (error) {
    return (
      <Notice tone="danger" onClose={dismiss}>
        Nothing was imported from {name}. {error.message}
        <FaultList faults={faultsOf(error)} />
      </Notice>
    );
  }
  if (result) {
    return (
      <Notice tone={result.errors.length > 0 ? "warning" : "success"} onClose={dismiss}>
        Imported {name}: {describeChanges(result)}. Changes apply from the next analysis.
        <FaultList faults={result.errors} />
      </Notice>
    );
  }
  return (
    <Group gap={10} px={11} py={6} bd="1px solid var(--border)" bdrs={6} role="status">
      <Loader size={14} />
      {sent < 1 ? (
        <>
          <Text>
            Uploading {name}, {formatShare(sent)}
          </Text>
          <Anchor component="button" onClick={dismiss}>
            Cancel
          </Anchor>
        </>
      ) : (
        <Text>
          The engine is checking and compiling the rules in {name}. A large set takes a while; you
          can leave this page.
        </Text>
      )}
    </Group>
  );
}
