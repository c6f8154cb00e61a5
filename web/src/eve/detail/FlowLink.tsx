import { Button } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { textAt, type EveRecord } from "../record";

interface Props {
  record: EveRecord;
  investigation: string | undefined;
}

export function FlowLink({ record, investigation }: Props) {
  const flowId = textAt(record, "flow_id");
  if (!/^\d+$/.test(flowId)) return null;
  return (
    <Button
      variant="subtle"
      size="compact-xs"
      fz="xs"
      c="var(--accent)"
      px={4}
      renderRoot={(props) => (
        <Link to="/flows/$flowId" params={{ flowId }} search={{ investigation }} {...props} />
      )}
    >
      Open the flow
    </Button>
  );
}
