import { Anchor, Text } from "@mantine/core";
import { useState, type ReactNode } from "react";
import type { List } from "@/api/paging";
import { formatCount } from "@/format/numbers";
import figures from "@/ui/Figures.module.css";
import { PanelSection } from "@/ui/SidePanel";

const FOLDED_ROWS = 8;

export interface CardColumn<Row> {
  title: string;
  width?: number;
  numeric?: true;
  cell: (row: Row) => ReactNode;
}

interface Props<Row> {
  title: string;
  list: List<Row>;
  columns: CardColumn<Row>[];
  empty: string;
}

/** The largest entries of one of a host's lists. */
export function Card<Row>({ title, list: { items, total }, columns, empty }: Props<Row>) {
  const [unfolded, setUnfolded] = useState(false);
  const shown = unfolded ? items : items.slice(0, FOLDED_ROWS);
  const count = total > 0 && (
    <Text size="xs" c="dimmed">
      {shown.length < total && `${shown.length} of `}
      {formatCount(total)}
      {items.length > FOLDED_ROWS && (
        <Anchor component="button" inherit ml={8} onClick={() => setUnfolded(!unfolded)}>
          {unfolded ? "Show fewer" : "Show more"}
        </Anchor>
      )}
    </Text>
  );
  return (
    <PanelSection title={title} aside={count}>
      {total === 0 ? (
        <Text c="dimmed">{empty}</Text>
      ) : (
        <table className={figures.figures}>
          <thead>
            <tr>
              {columns.map(({ title: name, width, numeric }) => (
                <th key={name} style={{ width }} data-numeric={numeric}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, at) => (
              <tr key={at}>
                {columns.map(({ title: name, numeric, cell }) => (
                  <td key={name} data-numeric={numeric}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </PanelSection>
  );
}
