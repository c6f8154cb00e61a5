import { Text, Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { counted } from "@/format/numbers";
import { FormDialog } from "@/ui/FormDialog";
import { ACTIONS } from "./actions";
import type { Request } from "./useTriage";

interface Props {
  request: Request;
  onSubmit: (comment: string) => Promise<unknown>;
  onClose: () => void;
}

export function CommentDialog({ request: { kind, target }, onSubmit, onClose }: Props) {
  const [comment, setComment] = useInputState("");
  const { label } = ACTIONS[kind];
  const what = target === "all" ? "all that match" : counted(target.length, "group");
  return (
    <FormDialog
      title={`${label}${kind === "comment" ? " on" : ""} ${what}`}
      action={label}
      onSubmit={() => onSubmit(comment)}
      onClose={onClose}
    >
      {kind === "escalate" && (
        <Text size="sm" c="dimmed">
          The latest alerts, and the last one's flow with its packets, are kept for good.
        </Text>
      )}
      <Textarea
        label="Comment"
        description="Enter sends it. Shift and Enter starts a new line."
        rows={4}
        maxLength={10_000}
        required={kind === "comment"}
        data-autofocus
        value={comment}
        onChange={setComment}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          if (!event.repeat) event.currentTarget.form?.requestSubmit();
        }}
      />
    </FormDialog>
  );
}
