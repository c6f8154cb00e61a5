import { Button, PasswordInput, Stack, Text } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { NewPassword } from "@/ui/NewPassword";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { changePassword } from "./api/changePassword";

export function PasswordPage() {
  const [current, setCurrent] = useInputState("");
  const [password, setPassword] = useInputState("");
  const [repeated, setRepeated] = useInputState("");
  const change = useMutation({
    mutationFn: async () => {
      if (password !== repeated) throw new Error("The two new passwords differ.");
      await changePassword({ current_password: current, new_password: password });
      for (const clear of [setCurrent, setPassword, setRepeated]) clear("");
    },
  });
  return (
    <Page title="Password">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          change.mutate();
        }}
      >
        <Stack gap="sm" px="md" maw={400}>
          <Text c="dimmed">
            Changing it signs you out everywhere else. Your tokens go on working.
          </Text>
          <PasswordInput
            required
            withAsterisk={false}
            label="Current password"
            autoComplete="current-password"
            value={current}
            onChange={setCurrent}
          />
          <NewPassword label="New password" value={password} onChange={setPassword} />
          <NewPassword
            label="Repeat the new password"
            description={null}
            value={repeated}
            onChange={setRepeated}
          />
          {change.error && <Notice tone="danger">{change.error.message}</Notice>}
          {change.isSuccess && <Notice tone="success">Your password is changed.</Notice>}
          <Button type="submit" mr="auto" mt={4} loading={change.isPending}>
            Change password
          </Button>
        </Stack>
      </form>
    </Page>
  );
}
