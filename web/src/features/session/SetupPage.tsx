import { PasswordInput, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { NewPassword } from "@/ui/NewPassword";
import { setUp } from "./api/setUp";
import { Gate } from "./Gate";

interface Props {
  /** The secret that the printed link carried, if that is how the user came. */
  linkedSecret: string;
  onSignedIn: () => unknown;
}

export function SetupPage({ linkedSecret, onSignedIn }: Props) {
  const [secret, setSecret] = useInputState(linkedSecret);
  const [username, setUsername] = useInputState("");
  const [password, setPassword] = useInputState("");
  const [repeated, setRepeated] = useInputState("");
  const [submitted, setSubmitted] = useState(false);
  const attempt = useMutation({ mutationFn: setUp, onSuccess: onSignedIn });

  const submit = () => {
    setSubmitted(true);
    if (password !== repeated) return;
    attempt.mutate({ secret: secret.trim(), username: username.trim(), password });
  };
  const needed = { required: true, withAsterisk: false };
  return (
    <Gate
      title="Set up Linsang"
      intro="Create the first administrator. This is done once."
      action="Create administrator"
      pending={attempt.isPending}
      error={attempt.error}
      onSubmit={submit}
    >
      <TextInput
        {...needed}
        label="Set-up secret"
        description="Printed in the terminal or log where Linsang was started."
        classNames={{ input: "mono" }}
        autoComplete="off"
        spellCheck={false}
        autoFocus={!linkedSecret}
        value={secret}
        onChange={setSecret}
      />
      <TextInput
        {...needed}
        label="Username"
        autoComplete="username"
        autoCapitalize="none"
        autoFocus={!!linkedSecret}
        value={username}
        onChange={setUsername}
      />
      <NewPassword label="Password" value={password} onChange={setPassword} />
      <PasswordInput
        {...needed}
        label="Repeat the password"
        autoComplete="new-password"
        error={submitted && password !== repeated && "The two passwords differ."}
        value={repeated}
        onChange={setRepeated}
      />
    </Gate>
  );
}
