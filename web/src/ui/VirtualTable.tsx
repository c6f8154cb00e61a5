/**
 * A dense table that draws only the rows in view, asks for more near its end, and is driven by
 * keyboard from anywhere on the page. The caller owns the selection.
 */
import { useElementSize, useHotkeys, useMergedRef } from "@mantine/hooks";
import { IconArrowDown, IconArrowUp } from "@tabler/icons-react";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useId, useRef, type KeyboardEvent, type ReactNode } from "react";
import { fitColumns, gridTemplate, type ColumnSize } from "./columnFit";
import classes from "./VirtualTable.module.css";

const ROW_HEIGHT = 28;
const HEADER_HEIGHT = 30;
const ROWS_AHEAD = 40;

export interface Column<Row> extends ColumnSize {
  title: string;
  cell: (row: Row) => ReactNode;
  numeric?: boolean;
  sort?: { order: "asc" | "desc"; onToggle: () => void };
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  total: number;
  rowKey: (row: Row) => string;
  selected: string | undefined;
  onSelect: (key: string) => void;
  /** Given while more rows can be fetched. */
  onNearEnd: (() => unknown) | undefined;
  /** The rows answer an earlier question, and new ones are on their way. */
  stale?: boolean;
}

export function VirtualTable<Row>(props: Props<Row>) {
  const { label, rows, total, rowKey, selected, onSelect, onNearEnd, stale } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const size = useElementSize<HTMLDivElement>();
  const ref = useMergedRef(scroller, size.ref);
  const columns = fitColumns(props.columns, size.width || window.innerWidth);

  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
    paddingStart: HEADER_HEIGHT,
    scrollPaddingStart: HEADER_HEIGHT,
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();

  const nearEnd = (items.at(-1)?.index ?? 0) >= rows.length - ROWS_AHEAD;
  useEffect(() => {
    if (nearEnd) onNearEnd?.();
  }, [nearEnd, onNearEnd]);

  const position = rows.findIndex((row) => rowKey(row) === selected);
  useEffect(() => {
    if (position >= 0) virtualizer.scrollToIndex(position);
  }, [position, virtualizer]);

  // Keys can repeat faster than the selection comes back through the URL.
  const reached = useRef(position);
  useEffect(() => {
    reached.current = position;
  }, [position]);
  const move = (step: number) => {
    reached.current = Math.max(0, Math.min(rows.length - 1, reached.current + step));
    const row = rows[reached.current];
    if (row) onSelect(rowKey(row));
  };
  useHotkeys([
    ["j", () => move(1)],
    ["k", () => move(-1)],
  ]);
  const page = Math.max(1, Math.floor(size.height / ROW_HEIGHT) - 2);
  const steps: Record<string, number | undefined> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: page,
    PageUp: -page,
    End: Infinity,
    Home: -Infinity,
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = steps[event.key];
    if (step === undefined) return;
    event.preventDefault();
    move(step);
  };

  return (
    <div
      ref={ref}
      className={classes.table}
      style={{ "--columns": gridTemplate(columns) }}
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={total + 1}
      aria-busy={stale}
      aria-activedescendant={position >= 0 ? `${id}-${position}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div className={classes.rows} style={{ height: virtualizer.getTotalSize() }}>
        <div className={classes.header} style={{ height: HEADER_HEIGHT }} role="row">
          {columns.map((column) => (
            <HeaderCell key={column.title} column={column} />
          ))}
        </div>
        {items.map(({ index, start }) => {
          const row = rows[index];
          if (!row) return null;
          return (
            <div
              key={rowKey(row)}
              id={`${id}-${index}`}
              className={classes.row}
              style={{ height: ROW_HEIGHT, top: start }}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={index === position}
              onClick={() => onSelect(rowKey(row))}
            >
              {columns.map((column) => (
                <div key={column.title} role="gridcell" data-numeric={column.numeric}>
                  {column.cell(row)}
                </div>
              ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function HeaderCell<Row>({ column: { title, numeric, sort } }: { column: Column<Row> }) {
  const ascending = sort?.order === "asc";
  return (
    <div
      role="columnheader"
      data-numeric={numeric}
      aria-sort={sort && (ascending ? "ascending" : "descending")}
    >
      {sort ? (
        <button type="button" onClick={sort.onToggle}>
          {title}
          {ascending ? <IconArrowUp size={13} /> : <IconArrowDown size={13} />}
        </button>
      ) : (
        title
      )}
    </div>
  );
}
