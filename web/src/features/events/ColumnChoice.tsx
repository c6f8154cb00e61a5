import { ActionIcon, MultiSelect, Popover } from "@mantine/core";
import { IconColumns3 } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { fieldsQuery } from "@/api/events/listFields";

const MOST = 12;

interface Props {
  columns: string[];
  onChange: (columns: string[]) => void;
}

export function ColumnChoice({ columns, onChange }: Props) {
  const fields = useQuery(fieldsQuery).data ?? [];
  return (
    <Popover position="bottom-end" width={420} shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <ActionIcon
          variant={columns.length > 0 ? "light" : "default"}
          size={30}
          aria-label="Choose columns"
          title="Choose columns"
        >
          <IconColumns3 size={16} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown>
        <MultiSelect
          size="xs"
          label="Columns"
          description="Shown after the time, in place of the usual ones."
          placeholder="Add a field"
          nothingFoundMessage="No field matches."
          searchable
          clearable
          selectFirstOptionOnChange
          hidePickedOptions
          limit={50}
          maxValues={MOST}
          comboboxProps={{ withinPortal: false }}
          classNames={{ option: "mono", pill: "mono" }}
          data={fields.filter(({ alias }) => !alias).map(({ name }) => name)}
          value={columns}
          onChange={onChange}
        />
      </Popover.Dropdown>
    </Popover>
  );
}
