import { ActionIcon, Button, Menu, Text } from "@mantine/core";
import { IconDots, IconPlus, IconUsers } from "@tabler/icons-react";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useState, type ComponentType } from "react";
import { formatMinutes } from "@/format/time";
import { notifyFailure } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { PagedTable, type PlainColumn } from "@/ui/PagedTable";
import { Empty } from "@/ui/States";
import { Status } from "@/ui/Status";
import { changeUser } from "./api/changeUser";
import { usersQuery, type User } from "./api/listUsers";
import { ROLE_TEXTS } from "./RoleChoice";
import {
  AddUser,
  ChangeRole,
  DeleteUser,
  ResetPassword,
  type UserDialogProps,
} from "./UserDialogs";

export function UsersPage({ me }: { me: string | undefined }) {
  const list = useInfiniteQuery(usersQuery);
  const [adding, setAdding] = useState(false);
  const columns: PlainColumn<User>[] = [
    {
      title: "User",
      cell: ({ username }) => (
        <Text fw={500}>
          {username}{" "}
          {username === me && (
            <Text span c="dimmed" fw={400}>
              (you)
            </Text>
          )}
        </Text>
      ),
    },
    { title: "Role", width: 110, cell: ({ role }) => ROLE_TEXTS[role].title },
    {
      title: "State",
      width: 120,
      cell: ({ disabled }) => (
        <Status tone={disabled ? "off" : "good"}>{disabled ? "Disabled" : "Active"}</Status>
      ),
    },
    {
      title: "Last sign-in (UTC)",
      width: 160,
      cell: ({ last_sign_in_at: at }) =>
        at ? formatMinutes(at) : <span className="dimmed">Never</span>,
    },
    { title: "Added (UTC)", width: 150, cell: (user) => formatMinutes(user.created_at) },
    { title: "Actions", width: 52, untitled: true, cell: (user) => <UserMenu user={user} /> },
  ];
  return (
    <Page
      title="Users"
      actions={
        list.data && (
          <Button leftSection={<IconPlus size={15} />} onClick={() => setAdding(true)}>
            Add a user
          </Button>
        )
      }
    >
      <PagedTable
        label="Users"
        list={list}
        columns={columns}
        empty={<Empty icon={IconUsers} title="No users" />}
      />
      {adding && <AddUser onClose={() => setAdding(false)} />}
    </Page>
  );
}

function UserMenu({ user }: { user: User }) {
  const [open, setOpen] = useState<{ Dialog: ComponentType<UserDialogProps> }>();
  const toggle = () =>
    changeUser(user.id, { disabled: !user.disabled }).catch((error: unknown) =>
      notifyFailure(`${user.username} was not changed`, error),
    );
  return (
    <>
      <Menu position="bottom-end" width={180}>
        <Menu.Target>
          <ActionIcon display="flex" size="sm" aria-label={`Manage ${user.username}`}>
            <IconDots size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => setOpen({ Dialog: ChangeRole })}>Change role</Menu.Item>
          <Menu.Item onClick={() => setOpen({ Dialog: ResetPassword })}>Reset password</Menu.Item>
          <Menu.Item onClick={() => void toggle()}>
            {user.disabled ? "Enable" : "Disable"}
          </Menu.Item>
          <Menu.Item c="var(--danger)" onClick={() => setOpen({ Dialog: DeleteUser })}>
            Delete
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {open && <open.Dialog user={user} onClose={() => setOpen(undefined)} />}
    </>
  );
}
