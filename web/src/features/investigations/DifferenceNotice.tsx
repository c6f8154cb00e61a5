import { Anchor, Modal } from "@mantine/core";
import { useState } from "react";
import { counted } from "@/format/numbers";
import { Notice } from "@/ui/Notice";
import type { Investigation } from "./investigation";
import { RuleHitTable } from "./RuleHitTable";

/** What analysing again has changed. */
export function DifferenceNotice({ investigation }: { investigation: Investigation }) {
  const [shown, setShown] = useState<"summary" | "rules" | "nothing">("summary");
  const { difference, state } = investigation;
  if (!difference || state !== "done" || shown === "nothing") return null;
  const { gained, lost, rules } = difference;
  const changes = [
    gained && `gained ${counted(gained, "alert")}`,
    lost && `lost ${counted(lost, "alert")}`,
  ];
  return (
    <Notice tone="accent" onClose={() => setShown("nothing")}>
      {rules === 0 ? (
        "Every rule has as many alerts as in the analysis before."
      ) : (
        <>
          Since the analysis before, it has {changes.filter(Boolean).join(" and ")}.{" "}
          <Anchor component="button" fw={500} onClick={() => setShown("rules")}>
            Show the {rules > 1 ? counted(rules, "rule") : "rule"}
          </Anchor>
        </>
      )}
      {shown === "rules" && (
        <Modal
          opened
          size={760}
          title="Changes since the analysis before"
          onClose={() => setShown("summary")}
        >
          <RuleHitTable investigation={investigation} changed />
        </Modal>
      )}
    </Notice>
  );
}
