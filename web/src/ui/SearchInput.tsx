import { CloseButton, TextInput } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { useRef, useState } from "react";

interface Props {
  label: string;
  placeholder: string;
  /** The search in force. What is typed replaces it on Enter. */
  value: string;
  invalid?: boolean;
  onSearch: (text: string) => void;
}

/** The page's search field, which `/` focuses. */
export function SearchInput({ label, placeholder, value, invalid, onSearch }: Props) {
  const input = useRef<HTMLInputElement>(null);
  useHotkeys([["/", () => input.current?.select(), { preventDefault: true }]]);
  const [draft, setDraft] = useState({ over: value, text: value });
  if (draft.over !== value) setDraft({ over: value, text: value });

  const search = (text: string) => {
    setDraft({ over: value, text });
    onSearch(text.trim());
  };
  return (
    <form
      role="search"
      style={{ flex: 1 }}
      onSubmit={(event) => {
        event.preventDefault();
        search(draft.text);
      }}
    >
      <TextInput
        ref={input}
        size="xs"
        aria-label={label}
        placeholder={placeholder}
        classNames={{ input: "mono" }}
        styles={{ input: { color: "inherit" } }}
        spellCheck={false}
        autoComplete="off"
        error={invalid}
        leftSection={<IconSearch size={15} />}
        rightSection={
          draft.text && <CloseButton size="sm" aria-label="Clear" onClick={() => search("")} />
        }
        value={draft.text}
        onChange={(event) => setDraft({ over: value, text: event.currentTarget.value })}
        onKeyDown={(event) => {
          if (event.key === "Escape") event.currentTarget.blur();
        }}
      />
    </form>
  );
}
