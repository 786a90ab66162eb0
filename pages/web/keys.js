const TYPING = [
  "input:not([type=checkbox], [type=radio])",
  "textarea",
  ".lw-filter select", // long lists, in which people type to find a name
  "[contenteditable]",
  "[role=dialog]",
  "[role=listbox]",
].join();
const STEPS_THROUGH_MENU = /^(Arrow.+|Page.+|Home|End|Enter| )$/;

/**
 * Calls `handlers[KEY]` for each key press that is not meant for a form, unless
 * `handlers.first(event)` takes it.
 *
 * A menu keeps the focus after a choice, so while it is closed it gets only the keys that open it
 * or step through it.
 */
export function bindKeys(handlers, signal) {
  const onKey = (event) => {
    const { key, target } = event;
    const handler = handlers[shortcut(event)];
    if (key === "Escape" && target.matches?.(".lw-screen :is(input, select)")) {
      event.preventDefault();
      return target.blur(); // so that the next key is a shortcut
    }
    const isInMenu = target.matches?.("select");
    if (target.closest?.(TYPING) || (isInMenu && STEPS_THROUGH_MENU.test(key))) return;
    const isPlain = !event.altKey && !event.ctrlKey && !event.metaKey;
    if (isPlain && handlers.first?.(event)) return;
    // Any other character would choose the option that begins with it.
    if (handler || (isInMenu && isPlain && key.length === 1)) event.preventDefault();
    // A key held down would answer pairs that nobody has seen.
    if (!event.repeat) handler?.();
  };
  document.addEventListener("keydown", onKey, { signal });
}

function shortcut({ key, altKey, ctrlKey, metaKey, shiftKey }) {
  const name = key?.toUpperCase();
  if (altKey) return null;
  if (!ctrlKey && !metaKey) return name;
  if (name === "Z") return shiftKey ? "Y" : "Z";
  return name === "Y" ? "Y" : null;
}
