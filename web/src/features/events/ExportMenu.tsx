import { ActionIcon, Menu } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { Selection } from "@/api/events/selection";
import { counted } from "@/format/numbers";
import { stringifySearch } from "@/url/searchParams";

interface Props {
  selection: Selection;
  count: number | undefined;
  /** Those of a CSV file. Without any, the server's usual ones. */
  columns: string[];
}

/** Plain links: the browser streams the file to disk, with its own progress and cancel. */
export function ExportMenu({ selection, count, columns }: Props) {
  const link = (format: string) =>
    `/api/v1/events/export${stringifySearch({ ...selection, format, columns: columns.join(",") })}`;
  return (
    <Menu position="bottom-end" width={230}>
      <Menu.Target>
        <ActionIcon variant="default" size={30} aria-label="Export" title="Export">
          <IconDownload size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Export {count === undefined ? "" : counted(count, "event")}</Menu.Label>
        <Menu.Item component="a" href={link("csv")} download>
          CSV, for a spreadsheet
        </Menu.Item>
        <Menu.Item component="a" href={link("ndjson")} download>
          NDJSON, whole records
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
