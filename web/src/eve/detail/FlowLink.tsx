import { Button } from "@mantine/core";
import { IconArrowsExchange } from "@tabler/icons-react";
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
      leftSection={<IconArrowsExchange size={14} />}
      renderRoot={(props) => (
        <Link to="/flows/$flowId" params={{ flowId }} search={{ investigation }} {...props} />
      )}
    >
      Open the flow
    </Button>
  );
}
