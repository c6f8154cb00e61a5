import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { topValuesQuery } from "@/api/events/getTopValues";
import { fieldsQuery } from "@/api/events/listFields";
import type { Selection } from "@/api/events/selection";
import { counted } from "@/format/numbers";
import { shortAddress } from "../record";
import { nearestFields, type Typing } from "./completion";
import { literal } from "./query";

const SHOWN = 8;
const FETCHED = 200;
const PAUSE_MILLISECONDS = 150;

export interface Suggestion {
  label: string;
  note: string;
  insert: string;
}

/** Fields by their name, or a field's commonest values among some events. */
export function useSuggestions(typing: Typing | undefined, among: Selection): Suggestion[] {
  const fields = useQuery(fieldsQuery).data ?? [];
  const field = fields.find(({ name }) => name.toLowerCase() === typing?.field?.toLowerCase());
  const wanted = typing?.text.toLowerCase() ?? "";
  const [settled] = useDebouncedValue(wanted, PAUSE_MILLISECONDS);

  // A rare string is found by the server. Numbers and addresses take no pattern.
  const narrowed = field && settled && (field.type === "keyword" || field.type === "text");
  const pattern = narrowed && `${field.name}:*${settled.replace(/[^\p{L}\p{N}_]/gu, "\\$&")}*`;
  const q = [among.q, pattern].filter(Boolean).join(" ");
  const values = useQuery({
    ...topValuesQuery({ ...among, q }, field?.name ?? "", FETCHED),
    enabled: !!field && field.type !== "time" && settled === wanted,
    placeholderData: (earlier) => (earlier?.field === field?.name ? earlier : undefined),
    staleTime: 30_000,
  });

  if (!typing) return [];
  if (!typing.field) {
    return nearestFields(fields, wanted)
      .slice(0, SHOWN)
      .map(({ name, description }) => ({
        label: name,
        note: description,
        insert: typing.grouping ? `${name} ` : `${name}:`,
      }));
  }
  return (values.data?.items ?? [])
    .map(({ value, count }) => {
      const label = field?.type === "ip" ? shortAddress(String(value)) : String(value);
      return { label, note: counted(count, "event"), insert: `${literal(label)} ` };
    })
    .filter(({ label }) => label.toLowerCase().includes(wanted))
    .slice(0, SHOWN);
}
