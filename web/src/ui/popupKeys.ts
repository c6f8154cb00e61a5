/**
 * A popup takes the focus a moment after it opens, and the browser puts keys ahead of that. So a
 * quick Escape or arrow would go to the page behind it. This hands such a key to the popup.
 */
export const POPUPS = "[role=menu], [role=dialog]";

const STEERING = ["Escape", "ArrowUp", "ArrowDown"];

export function handKeyToPopup(event: KeyboardEvent) {
  if (!STEERING.includes(event.key)) return;
  if (event.target instanceof Element && event.target.closest(POPUPS)) return;
  const open = [...document.querySelectorAll<HTMLElement>(POPUPS)];
  const popup = open.findLast((each) => each.checkVisibility());
  if (!popup) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  popup.focus({ preventScroll: true });
  popup.dispatchEvent(new KeyboardEvent("keydown", event));
}
