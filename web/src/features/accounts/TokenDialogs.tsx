import { NativeSelect, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import type { Role } from "@/api/role";
import { FormDialog } from "@/ui/FormDialog";
import { createToken } from "./api/createToken";
import type { Token } from "./api/listTokens";
import { revokeToken } from "./api/revokeToken";
import { RoleChoice } from "./RoleChoice";

const LIFETIMES = [
  ...[1, 7, 30, 90, 365].map((days) => ({
    value: `${days}`,
    label: days > 1 ? `In ${days} days` : "In a day",
  })),
  { value: "", label: "Never" },
];

interface Props {
  onIssued: (token: Schemas["IssuedToken"]) => void;
  onClose: () => void;
}

export function NewToken({ onIssued, onClose }: Props) {
  const [name, setName] = useInputState("");
  const [days, setDays] = useInputState("90");
  const [role, setRole] = useState<Role>("viewer");
  const submit = async () =>
    onIssued(await createToken({ name, role, expires_in_days: days ? Number(days) : null }));
  return (
    <FormDialog title="New token" action="Create" onSubmit={submit} onClose={onClose}>
      <TextInput
        required
        withAsterisk={false}
        label="Name"
        description="What it is for. It is shown beside the token's work."
        maxLength={64}
        data-autofocus
        value={name}
        onChange={setName}
      />
      <NativeSelect label="Expires" data={LIFETIMES} value={days} onChange={setDays} />
      <RoleChoice value={role} onChange={setRole} />
    </FormDialog>
  );
}

export function RevokeToken({ token, onClose }: { token: Token; onClose: () => void }) {
  return (
    <FormDialog
      danger
      title={`Revoke ${token.name}`}
      action="Revoke"
      onSubmit={() => revokeToken(token.id)}
      onClose={onClose}
    >
      <Text>Whatever uses this token is refused from now on. This can't be undone.</Text>
    </FormDialog>
  );
}
