import { CloseButton, TextInput } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { useId, useRef, useState, type KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import type { Selection } from "@/api/events/selection";
import { visible } from "@/format/wireText";
import { typingAt } from "./completion";
import classes from "./QueryInput.module.css";
import { useSuggestions, type Suggestion } from "./useSuggestions";

interface Props {
  label: string;
  placeholder: string;
  /** The search in force. What is typed replaces it on Enter. */
  value: string;
  invalid: boolean;
  /** The events whose values are offered. */
  among: Selection;
  onSearch: (text: string) => void;
}

/** A search field that completes names and values. `/` focuses it, and Enter gives the keys back. */
export function QueryInput({ label, placeholder, value, invalid, among, onSearch }: Props) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  useHotkeys([["/", () => input.current?.select(), { preventDefault: true }]]);
  const [draft, setDraft] = useState({ over: value, text: value });
  if (draft.over !== value) setDraft({ over: value, text: value });
  const [caret, setCaret] = useState<number>();
  const [active, setActive] = useState(-1);

  const typing = caret === undefined ? undefined : typingAt(draft.text, caret);
  const suggestions = useSuggestions(typing, among);

  const edit = (text: string, at: number | undefined) => {
    setDraft({ over: value, text });
    setCaret(at);
    setActive(-1);
  };
  const search = (text: string) => {
    edit(text, undefined);
    input.current?.blur();
    onSearch(text.trim());
  };
  const accept = ({ insert }: Suggestion) => {
    if (!typing) return;
    const at = typing.start + insert.length;
    const text = draft.text.slice(0, typing.start) + insert + draft.text.slice(typing.end);
    flushSync(() => edit(text, at));
    input.current?.setSelectionRange(at, at);
  };
  const onKeyDown = (event: KeyboardEvent<HTMLInputElement>) => {
    const { key } = event;
    const count = suggestions.length;
    // Enter takes a suggestion only once one is chosen, so free text is searched as it was typed.
    const taken = suggestions[key === "Tab" && !event.shiftKey ? Math.max(active, 0) : active];
    if (count > 0 && (key === "ArrowDown" || key === "ArrowUp")) {
      event.preventDefault();
      setActive(key === "ArrowDown" ? (active + 1) % count : (active < 1 ? count : active) - 1);
    } else if (taken && (key === "Tab" || key === "Enter")) {
      event.preventDefault();
      accept(taken);
    } else if (key === "Escape" && count === 0) event.currentTarget.blur();
    else if (["Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(key))
      setCaret(undefined);
  };

  return (
    <form
      role="search"
      className={classes.form}
      onSubmit={(event) => {
        event.preventDefault();
        search(draft.text);
      }}
    >
      <TextInput
        ref={input}
        size="xs"
        aria-label={label}
        aria-autocomplete="list"
        aria-controls={suggestions.length > 0 ? id : undefined}
        aria-activedescendant={suggestions[active] && `${id}-${active}`}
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
        onChange={({ currentTarget: field }) =>
          edit(field.value, field.selectionStart ?? undefined)
        }
        onKeyDown={onKeyDown}
        onClick={() => setCaret(undefined)}
        onBlur={() => setCaret(undefined)}
      />
      {suggestions.length > 0 && (
        <div className={classes.suggestions} onMouseDown={(event) => event.preventDefault()}>
          <ul id={id} role="listbox" aria-label="Suggestions">
            {suggestions.map((suggestion, index) => (
              <li
                key={suggestion.label}
                id={`${id}-${index}`}
                role="option"
                aria-selected={index === active}
                onClick={() => accept(suggestion)}
              >
                <span className="mono">{visible(suggestion.label)}</span>
                <span>{suggestion.note}</span>
              </li>
            ))}
          </ul>
          <footer>Tab completes · ↑ ↓ choose · Enter searches</footer>
        </div>
      )}
    </form>
  );
}
