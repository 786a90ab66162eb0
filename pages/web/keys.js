const TYPING = [
  "input:not([type=checkbox], [type=radio])",
  "textarea",
  "select",
  "[contenteditable]",
  "[role=dialog]",
  "[role=listbox]",
].join();

/**
 * Calls `handlers[KEY]` for each key press that is not meant for a form, unless
 * `handlers.first(event)` takes it.
 */
export function bindKeys(handlers, signal) {
  const onKey = (event) => {
    const handler = handlers[shortcut(event)];
    if (event.key === "Escape" && event.target.matches?.(".lw-screen :is(input, select)")) {
      event.preventDefault();
      return event.target.blur(); // so that the next key is a shortcut
    }
    if (event.target.closest?.(TYPING)) return;
    const isPlain = !event.altKey && !event.ctrlKey && !event.metaKey;
    if ((isPlain && handlers.first?.(event)) || !handler) return;
    event.preventDefault();
    // A key held down would answer pairs that nobody has seen.
    if (!event.repeat) handler();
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
