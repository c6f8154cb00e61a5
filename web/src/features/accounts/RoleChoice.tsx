import { Radio, Stack } from "@mantine/core";
import { useRoles, type Role } from "@/api/role";

export const ROLE_TEXTS: Record<Role, { title: string; description: string }> = {
  viewer: { title: "Viewer", description: "Searches and reads. Changes nothing." },
  analyst: { title: "Analyst", description: "Also uploads captures and changes rules." },
  admin: {
    title: "Admin",
    description: "Also manages users and sensors, and reads the audit log.",
  },
};

/** Offers the roles that the signed-in user may give. */
export function RoleChoice({ value, onChange }: { value: Role; onChange: (role: Role) => void }) {
  return (
    <Radio.Group label="Role" value={value} onChange={onChange}>
      <Stack gap={8} mt={4}>
        {useRoles().map((role) => (
          <Radio
            key={role}
            value={role}
            label={ROLE_TEXTS[role].title}
            description={ROLE_TEXTS[role].description}
          />
        ))}
      </Stack>
    </Radio.Group>
  );
}
