import { NativeSelect, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { daysOf, TERMS, type Suppression } from "@/suppression/suppression";
import { FormDialog } from "@/ui/FormDialog";
import { changeSuppression } from "./api/changeSuppression";

const KEEP = "keep";

interface Props {
  suppression: Suppression;
  onClose: () => void;
}

export function ChangeDialog({ suppression, onClose }: Props) {
  const [reason, setReason] = useInputState(suppression.reason);
  const [term, setTerm] = useInputState(suppression.state === "expired" ? "30" : KEEP);
  const expiry = term === KEEP ? {} : { days: daysOf(term), expires_at: null };
  return (
    <FormDialog
      title={`Change suppression ${suppression.id}`}
      action="Save"
      onSubmit={() => changeSuppression(suppression.id, { reason, ...expiry })}
      onClose={onClose}
    >
      <TextInput label="Reason" required maxLength={2000} value={reason} onChange={setReason} />
      <NativeSelect
        label="Lasts from now"
        data={[{ value: KEEP, label: "As it is" }, ...TERMS]}
        value={term}
        onChange={setTerm}
      />
    </FormDialog>
  );
}
