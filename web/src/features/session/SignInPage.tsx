import { PasswordInput, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { signIn } from "./api/signIn";
import { Gate } from "./Gate";

interface Props {
  expired: boolean;
  onSignedIn: () => unknown;
}

export function SignInPage({ expired, onSignedIn }: Props) {
  const [username, setUsername] = useInputState("");
  const [password, setPassword] = useInputState("");
  const attempt = useMutation({ mutationFn: signIn, onSuccess: onSignedIn });
  return (
    <Gate
      title="Sign in"
      intro={expired ? "Your session has ended. Sign in to carry on." : undefined}
      action="Sign in"
      pending={attempt.isPending}
      error={attempt.error}
      onSubmit={() => attempt.mutate({ username: username.trim(), password })}
    >
      <TextInput
        label="Username"
        autoComplete="username"
        autoCapitalize="none"
        autoFocus
        required
        withAsterisk={false}
        value={username}
        onChange={setUsername}
      />
      <PasswordInput
        label="Password"
        autoComplete="current-password"
        required
        withAsterisk={false}
        value={password}
        onChange={setPassword}
      />
    </Gate>
  );
}
