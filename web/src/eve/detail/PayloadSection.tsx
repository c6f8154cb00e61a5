import { Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { useElementSize, useLocalStorage } from "@mantine/hooks";
import { counted, formatCount } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { CodeBlock } from "@/ui/CodeBlock";
import { PanelSection } from "@/ui/SidePanel";
import { textAt, type EveRecord } from "../record";
import { Marked } from "./Marked";
import { matchesOf, spansIn } from "./matches";
import { decodeBase64, hexRuns, joined, textRuns, type Span } from "./payload";

/** The width, in pixels, that a line of 16 bytes needs. */
const WIDE_DUMP = 494;

/** What the rule matched, as the rule saw it, and then the bytes as they were on the wire. */
export function PayloadSection({ record }: { record: EveRecord }) {
  const [form, setForm] = useLocalStorage({ key: "linsang.payload-form", defaultValue: "Text" });
  const payload = decodeBase64(textAt(record, "payload"));
  const matches = matchesOf(record);
  const choice = (
    <SegmentedControl size="xs" p={2} data={["Text", "Hex"]} value={form} onChange={setForm} />
  );
  return (
    <>
      {matches.length > 0 && (
        <PanelSection title="What matched" aside={!payload?.length && choice}>
          <Stack gap={8}>
            {matches.map(({ buffer, offset, bytes, spans }, index) => (
              <div key={index}>
                <Text size="xs" c="dimmed" mb={2}>
                  <span className="mono">{visible(buffer)}</span>
                  {offset > 0 && ` from byte ${formatCount(offset)}`}
                </Text>
                <Bytes label="buffer" bytes={bytes} spans={spans} hex={form === "Hex"} />
              </div>
            ))}
          </Stack>
        </PanelSection>
      )}
      {!!payload?.length && (
        <PanelSection
          title="Payload"
          aside={
            <Group gap="xs">
              <Text size="xs" c="dimmed">
                {counted(payload.length, "byte")}
              </Text>
              {choice}
            </Group>
          }
        >
          <Bytes
            label="payload"
            bytes={payload}
            spans={spansIn(payload, matches)}
            hex={form === "Hex"}
          />
        </PanelSection>
      )}
    </>
  );
}

interface BytesProps {
  label: string;
  bytes: Uint8Array;
  spans: Span[];
  hex: boolean;
}

function Bytes({ label, bytes, spans, hex }: BytesProps) {
  const { ref, width } = useElementSize();
  const runs = hex ? hexRuns(bytes, width >= WIDE_DUMP ? 16 : 8, spans) : textRuns(bytes, spans);
  return (
    <div ref={ref}>
      <CodeBlock label={label} copy={joined(runs)} wrap={!hex} maxHeight={280}>
        <Marked runs={runs} />
      </CodeBlock>
    </div>
  );
}
