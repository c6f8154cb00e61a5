/** Which columns a table shows at a given width. */

export interface ColumnSize {
  /** The least width, in pixels. */
  width: number;
  /** Its share of the spare width. */
  grow?: number;
  /** Where space is short, columns with this go, the highest first. */
  expendable?: number;
  /** A narrower table has better uses for its space than this column. */
  onlyFrom?: number;
}

export function fitColumns<Column extends ColumnSize>(all: Column[], width: number): Column[] {
  const columns = all.filter(({ onlyFrom = 0 }) => onlyFrom <= width);
  const worst = Math.max(...columns.map((column) => column.expendable ?? 0));
  const needed = columns.reduce((sum, column) => sum + column.width, 0);
  if (needed <= width || worst === 0) return columns;
  return fitColumns(
    columns.filter((column) => column.expendable !== worst),
    width,
  );
}

export function gridTemplate(columns: ColumnSize[]): string {
  return columns
    .map(({ width, grow }) => (grow ? `minmax(${width}px, ${grow}fr)` : `${width}px`))
    .join(" ");
}
