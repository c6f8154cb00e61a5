import { PasswordInput, type PasswordInputProps } from "@mantine/core";

const SHORTEST = 8;

export function NewPassword(props: PasswordInputProps) {
  return (
    <PasswordInput
      required
      withAsterisk={false}
      description={`At least ${SHORTEST} characters.`}
      minLength={SHORTEST}
      autoComplete="new-password"
      {...props}
    />
  );
}
