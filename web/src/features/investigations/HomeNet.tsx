/** Analysing again with the networks of the site where the capture was made. */
import { ActionIcon, Anchor, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconPencil } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useRoleAtLeast } from "@/api/role";
import { FormDialog } from "@/ui/FormDialog";
import { Notice } from "@/ui/Notice";
import { notifyFailure } from "@/ui/notify";
import { analyseAgain } from "./api/analyseAgain";
import { isRunning, type Investigation } from "./investigation";

export function HomeNetNotice({ investigation }: { investigation: Investigation }) {
  const { id, suggested_home_net: homeNet } = investigation;
  const mayAnalyse = useRoleAtLeast("analyst");
  const again = useMutation({
    mutationFn: analyseAgain,
    onError: (error) => notifyFailure("The analysis was not started", error),
  });
  if (!homeNet || isRunning(investigation)) return null;
  return (
    <Notice tone="warning">
      No address in this capture is in HOME_NET, so most rules can't fire.{" "}
      <span className="mono">{homeNet}</span> fits its traffic.{" "}
      {mayAnalyse && (
        <Anchor
          component="button"
          fw={500}
          disabled={again.isPending}
          onClick={() => again.mutate({ id, homeNet })}
        >
          Analyse again with it
        </Anchor>
      )}
    </Notice>
  );
}

export function ChangeHomeNet({ investigation }: { investigation: Investigation }) {
  const [open, setOpen] = useState(false);
  if (!useRoleAtLeast("analyst") || isRunning(investigation)) return null;
  return (
    <>
      <ActionIcon
        size={16}
        ml={4}
        style={{ verticalAlign: -3 }}
        aria-label="Change HOME_NET"
        title="Change HOME_NET"
        onClick={() => setOpen(true)}
      >
        <IconPencil size={13} />
      </ActionIcon>
      {open && <HomeNetDialog investigation={investigation} onClose={() => setOpen(false)} />}
    </>
  );
}

function HomeNetDialog({
  investigation,
  onClose,
}: {
  investigation: Investigation;
  onClose: () => void;
}) {
  const [homeNet, setHomeNet] = useInputState(investigation.home_net ?? "");
  return (
    <FormDialog
      title="Change HOME_NET"
      action="Analyse again"
      onSubmit={() => analyseAgain({ id: investigation.id, homeNet })}
      onClose={onClose}
    >
      <TextInput
        required
        withAsterisk={false}
        label="Networks"
        description="Those of the site where it was captured, with commas between them."
        classNames={{ input: "mono" }}
        spellCheck={false}
        data-autofocus
        value={homeNet}
        onChange={setHomeNet}
      />
    </FormDialog>
  );
}
