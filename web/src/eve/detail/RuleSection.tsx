import { Anchor, Stack, Text } from "@mantine/core";
import { visible, webLink } from "@/format/wireText";
import { RuleText } from "@/rule-text/RuleText";
import { PanelSection } from "@/ui/SidePanel";
import { textAt, valueAt, valuesAt, type EveRecord } from "../record";
import { Value } from "../values/Value";

/** The rule as it was when it raised this alert. */
export function RuleSection({ record }: { record: EveRecord }) {
  const sid = valueAt(record, "alert.signature_id");
  if (sid === undefined) return null;
  const text = textAt(record, "alert.rule");
  const references = valuesAt(record, "alert.references").map(String);
  const identity = (
    <Text size="xs" c="dimmed">
      sid <Value field="alert.signature_id" value={sid} /> · rev {textAt(record, "alert.rev")}
    </Text>
  );
  return (
    <>
      <PanelSection title="Rule" aside={identity}>
        {text && <RuleText text={text} />}
      </PanelSection>
      {references.length > 0 && (
        <PanelSection title="References">
          <Stack gap={2} align="flex-start" style={{ overflowWrap: "anywhere" }}>
            {references.map((reference, index) => (
              <Reference key={index} text={reference} />
            ))}
          </Stack>
        </PanelSection>
      )}
    </>
  );
}

function Reference({ text }: { text: string }) {
  const href = webLink(text);
  if (!href) return <Text size="xs">{visible(text)}</Text>;
  return (
    <Anchor size="xs" href={href} target="_blank" rel="noopener noreferrer">
      {visible(text)}
    </Anchor>
  );
}
