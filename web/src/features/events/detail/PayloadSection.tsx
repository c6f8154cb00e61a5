import { Group, SegmentedControl, Text } from "@mantine/core";
import { useElementSize, useLocalStorage } from "@mantine/hooks";
import { counted } from "@/format/numbers";
import { CodeBlock } from "@/ui/CodeBlock";
import { PanelSection } from "@/ui/SidePanel";
import { textAt, type EveRecord } from "../record";
import { asHexDump, asText, decodeBase64 } from "./payload";

/** The width, in pixels, that a line of 16 bytes needs. */
const WIDE_DUMP = 494;

export function PayloadSection({ record }: { record: EveRecord }) {
  const [form, setForm] = useLocalStorage({ key: "linsang.payload-form", defaultValue: "Text" });
  const { ref, width } = useElementSize();
  const bytes = decodeBase64(textAt(record, "payload"));
  if (!bytes?.length) return null;

  const text = form === "Hex" ? asHexDump(bytes, width >= WIDE_DUMP ? 16 : 8) : asText(bytes);
  const choice = (
    <Group gap="xs">
      <Text size="xs" c="dimmed">
        {counted(bytes.length, "byte")}
      </Text>
      <SegmentedControl size="xs" p={2} data={["Text", "Hex"]} value={form} onChange={setForm} />
    </Group>
  );
  return (
    <PanelSection title="Payload" aside={choice}>
      <div ref={ref}>
        <CodeBlock label="payload" copy={text} wrap={form !== "Hex"} maxHeight={280}>
          {text}
        </CodeBlock>
      </div>
    </PanelSection>
  );
}
