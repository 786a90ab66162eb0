import { oneKey } from "./data/one_key.js";

const FIELDS = ".lw-screen :is(input, select, textarea)";
const TYPING = [
  "input:not([type=checkbox], [type=radio])",
  "textarea",
  ".lw-filter select", // long lists, in which people type to find a name
  "[contenteditable]",
  "[role=dialog]",
  "[role=listbox]",
].join();
const STEPS_THROUGH_MENU = /^(Arrow.+|Page.+|Home|End|Enter| )$/;
const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

/** With it, a character is a shortcut even where names are typed. Apple's Option key types letters. */
export const MODIFIER = IS_APPLE ? "Ctrl" : "Alt";

/**
 * Calls `handlers[KEY]` for each key press that is not meant for a form, unless
 * `handlers.first(event)` takes it.
 *
 * Wherever a name may be typed, a `KeyChoice` is on screen. A character is then either always text
 * or never, as `oneKey` says. Text that no field takes pauses the keys.
 *
 * A menu keeps the focus after a choice, so while it is closed it gets only the keys that open it
 * or step through it.
 */
export function bindKeys(handlers, signal) {
  const onKey = (event) => {
    const { key, target } = event;
    if (key === "Escape" && escapeOneLevel(event)) return;
    const isInMenu = target.matches?.("select");
    if (topDialog() || target.closest?.(TYPING) || (isInMenu && STEPS_THROUGH_MENU.test(key))) return;
    const paused = [...document.querySelectorAll(".lw-paused")].find((each) => each.checkVisibility());
    if (paused && isText(event) && !oneKey.isOn) return startTyping(paused, event);
    const isPlain = !event.altKey && !event.ctrlKey && !event.metaKey;
    if (target === paused && !(isCommand(event) && key.length === 1)) return;
    if (target === paused) paused.blur();
    const isBare = isPlain || (paused && isChord(event));
    if (isBare && handlers.first?.(event)) return;
    const handler = handlers[isBare ? key?.toUpperCase() : undoOrRedo(event)];
    // Someone is typing a name, whose further letters must not be taken for answers.
    if (paused && isText(event) && !handler) paused.focus();
    // Any other character would choose the option that begins with it.
    if (handler || (isInMenu && isPlain && key.length === 1)) event.preventDefault();
    // A key held down would answer pairs that nobody has seen.
    if (!event.repeat) handler?.();
  };
  document.addEventListener("keydown", onKey, { signal });
}

export const topDialog = () => [...document.querySelectorAll("dialog:modal")].at(-1);

/** Leaves the field, or else asks the dialog to close. Returns whether there was either. */
function escapeOneLevel(event) {
  const [isInField, dialog] = [event.target.matches?.(`${FIELDS}, .lw-paused`), topDialog()];
  if (!isInField && !dialog) return false;
  event.preventDefault(); // the browser would close a dialog at the second Esc, whatever it holds
  if (isInField) event.target.blur();
  else if (dialog.dispatchEvent(new Event("cancel", { cancelable: true }))) dialog.close();
  return true;
}

/** Once the field has the focus, the browser types the key into it. */
function startTyping(paused, event) {
  const field = paused.closest(".lw-chooser")?.querySelector(".lw-group-name");
  if (event.repeat) event.preventDefault(); // it was held down for the question before
  else (field ?? paused).focus();
}

/** No name begins with a space, which presses a button, or with a slash, which opens a search. */
function isText(event) {
  return /^([^ /]|Dead|Process)$/u.test(event.key) && !isCommand(event);
}

function isCommand(event) {
  const { altKey, ctrlKey, metaKey } = event;
  return (metaKey || ctrlKey || (altKey && !IS_APPLE)) && !event.getModifierState("AltGraph");
}

/** Windows types characters with Alt and the number pad. */
function isChord({ key, altKey, ctrlKey, metaKey, location }) {
  const isHeld = IS_APPLE ? ctrlKey && !altKey : altKey && !ctrlKey;
  return isHeld && !metaKey && key.length === 1 && location !== KeyboardEvent.DOM_KEY_LOCATION_NUMPAD;
}

function undoOrRedo({ key, altKey, shiftKey }) {
  const name = altKey ? null : key?.toUpperCase();
  if (name === "Z") return shiftKey ? "Y" : "Z";
  return name === "Y" ? "Y" : null;
}
