import { Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import type { Role } from "@/api/role";
import { FormDialog } from "@/ui/FormDialog";
import { NewPassword } from "@/ui/NewPassword";
import { changeUser } from "./api/changeUser";
import { createUser } from "./api/createUser";
import { deleteUser } from "./api/deleteUser";
import type { User } from "./api/listUsers";
import { RoleChoice } from "./RoleChoice";

export interface UserDialogProps {
  user: User;
  onClose: () => void;
}

export function AddUser({ onClose }: { onClose: () => void }) {
  const [username, setUsername] = useInputState("");
  const [password, setPassword] = useInputState("");
  const [role, setRole] = useState<Role>("analyst");
  return (
    <FormDialog
      title="Add a user"
      action="Add"
      onSubmit={() => createUser({ username, password, role })}
      onClose={onClose}
    >
      <TextInput
        required
        withAsterisk={false}
        label="Username"
        autoComplete="off"
        maxLength={64}
        data-autofocus
        value={username}
        onChange={setUsername}
      />
      <NewPassword label="First password" value={password} onChange={setPassword} />
      <RoleChoice value={role} onChange={setRole} />
    </FormDialog>
  );
}

export function ChangeRole({ user, onClose }: UserDialogProps) {
  const [role, setRole] = useState(user.role);
  return (
    <FormDialog
      title={`Change the role of ${user.username}`}
      action="Change"
      onSubmit={() => changeUser(user.id, { role })}
      onClose={onClose}
    >
      <RoleChoice value={role} onChange={setRole} />
    </FormDialog>
  );
}

export function ResetPassword({ user, onClose }: UserDialogProps) {
  const [password, setPassword] = useInputState("");
  return (
    <FormDialog
      title={`Reset the password of ${user.username}`}
      action="Reset"
      onSubmit={() => changeUser(user.id, { password })}
      onClose={onClose}
    >
      <NewPassword label="New password" data-autofocus value={password} onChange={setPassword} />
      <Text c="dimmed">They are signed out everywhere. Their tokens go on working.</Text>
    </FormDialog>
  );
}

export function DeleteUser({ user, onClose }: UserDialogProps) {
  return (
    <FormDialog
      danger
      title={`Delete ${user.username}`}
      action="Delete"
      onSubmit={() => deleteUser(user.id)}
      onClose={onClose}
    >
      <Text>
        Their sessions and tokens end for good. Their work and their entries in the audit log stay.
        To keep a way back, disable them instead.
      </Text>
    </FormDialog>
  );
}
