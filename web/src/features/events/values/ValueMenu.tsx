/** The one menu that every value opens: filter, exclude, copy. A table of thousands shares it. */
import { Menu, Text } from "@mantine/core";
import { IconCopy, IconZoomIn, IconZoomOut } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { createContext, useState, type ReactNode } from "react";
import { visible } from "@/format/wireText";
import { copyText } from "@/ui/clipboard";
import { fieldsQuery } from "../api/listFields";
import type { Scalar } from "../record";
import { term } from "../search/query";

export interface Picked {
  field: string;
  value: Scalar;
  /** Where the menu opens. */
  box: DOMRect;
}

export const PickValue = createContext<(picked: Picked) => void>(() => undefined);

interface Props {
  onCondition: (condition: string) => void;
  children: ReactNode;
}

export function ValueMenu({ onCondition, children }: Props) {
  const [picked, setPicked] = useState<Picked>();
  return (
    <PickValue value={setPicked}>
      {children}
      {picked && (
        <OpenMenu
          key={`${picked.box.x} ${picked.box.y}`}
          picked={picked}
          onCondition={onCondition}
          onClose={() => setPicked(undefined)}
        />
      )}
    </PickValue>
  );
}

interface OpenProps extends Pick<Props, "onCondition"> {
  picked: Picked;
  onClose: () => void;
}

function OpenMenu({ picked: { field, value, box }, onCondition, onClose }: OpenProps) {
  const [opener] = useState(document.activeElement);
  const fields = useQuery(fieldsQuery);
  const known = fields.data?.find(({ name }) => name === field);
  const searchable = !fields.data || known !== undefined;
  const close = () => {
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    onClose();
  };
  const { left, top, width, height } = box;
  return (
    <Menu
      opened
      onClose={close}
      position="bottom-start"
      offset={2}
      width={260}
      hideDetached={false}
    >
      <Menu.Target>
        <div style={{ position: "fixed", left, top, width, height, pointerEvents: "none" }} />
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          <Text className="mono" size="xs" truncate>
            {field}
          </Text>
          <Text className="mono" size="xs" truncate c="var(--mantine-color-text)">
            {visible(String(value))}
          </Text>
        </Menu.Label>
        <Menu.Divider />
        <Menu.Item
          leftSection={<IconZoomIn size={15} />}
          disabled={!searchable}
          onClick={() => onCondition(term(field, value))}
        >
          Filter for this
        </Menu.Item>
        <Menu.Item
          leftSection={<IconZoomOut size={15} />}
          disabled={!searchable}
          onClick={() => onCondition(`-${term(field, value)}`)}
        >
          Exclude this
        </Menu.Item>
        <Menu.Item leftSection={<IconCopy size={15} />} onClick={() => copyText(String(value))}>
          Copy
        </Menu.Item>
        {known?.type === "text" && <Menu.Label>Also matches longer text that holds it.</Menu.Label>}
        {!searchable && <Menu.Label>This field can't be searched.</Menu.Label>}
      </Menu.Dropdown>
    </Menu>
  );
}
