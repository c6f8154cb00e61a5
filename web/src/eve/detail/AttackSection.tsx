import { Anchor, Group, Text } from "@mantine/core";
import { visible } from "@/format/wireText";
import { PanelSection } from "@/ui/SidePanel";
import { valuesAt, type EveRecord } from "../record";

const KINDS = [
  { kind: "tactic", path: "tactics", form: /^TA\d{4}$/ },
  { kind: "technique", path: "techniques", form: /^T\d{4}(\.\d{3})?$/ },
];

/** The MITRE ATT&CK tactics and techniques that the rule's metadata names. */
export function AttackSection({ record }: { record: EveRecord }) {
  const tags = KINDS.flatMap(({ kind, path, form }) => {
    const ids = valuesAt(record, `alert.metadata.mitre_${kind}_id`).map(String);
    const names = valuesAt(record, `alert.metadata.mitre_${kind}_name`).map(String);
    return ids.map((id, index) => ({
      id,
      name: names.length === ids.length ? names[index]?.replaceAll("_", " ") : undefined,
      href: form.test(id) && `https://attack.mitre.org/${path}/${id.replace(".", "/")}/`,
    }));
  });
  if (tags.length === 0) return null;
  return (
    <PanelSection title="ATT&CK">
      <Group gap="2px 16px">
        {tags.map(({ id, name, href }, index) => (
          <Text key={index} size="xs">
            {href ? (
              <Anchor className="mono" href={href} target="_blank" rel="noopener noreferrer">
                {id}
              </Anchor>
            ) : (
              <span className="mono">{visible(id)}</span>
            )}{" "}
            {name && visible(name)}
          </Text>
        ))}
      </Group>
    </PanelSection>
  );
}
