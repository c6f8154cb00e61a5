import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { topValuesQuery } from "@/api/events/getTopValues";
import type { Selection } from "@/api/events/selection";
import { visible } from "@/format/wireText";
import { Awaited, Blank, Ranking } from "./Dashboard";

interface Props {
  selection: Selection;
  field: string;
  limit: number;
  /** What to say if there are none. */
  blank: string;
  /** A link for a value. `shown` is the value made safe to read. */
  children: (value: string, shown: string) => ReactNode;
}

/** A panel's content: the commonest values of a field. */
export function TopValues({ selection, field, limit, blank, children }: Props) {
  const top = useQuery({
    ...topValuesQuery(selection, field, limit),
    placeholderData: keepPreviousData,
  });
  return (
    <Awaited query={top}>
      {({ items }) =>
        items.length === 0 ? (
          <Blank>{blank}</Blank>
        ) : (
          <Ranking items={items}>
            {({ value }) => children(String(value), visible(String(value)))}
          </Ranking>
        )
      }
    </Awaited>
  );
}
