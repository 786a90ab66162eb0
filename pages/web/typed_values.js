/**
 * Holds a click on a button or a link until Streamlit has taken in what was typed before it.
 *
 * A field sends its value as it loses the focus, and a table some time after that. A click that
 * came at once would overtake the value, or cut short the run that was to store it.
 */
const FIELDS = ":is(.stTextInput, .stNumberInput):not(.stForm *) input";
const CELL_EDITOR = "#portal .gdg-clip-region";
const CONTROLS = ".stButton button, a[href]:not(.lw-screen *)";
const LONGEST_WAIT_MS = 3000; // for a run to start, since an unchanged value starts none
const SECOND_RUN_MS = 1000;
const POLL_MS = 25;

let typedIn = null;
let entering = null;
let lastClick = null;

const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const currentRuns = () => [...document.querySelectorAll("[data-run]")].map((mark) => mark.dataset.run).join();
const isRunning = () => document.querySelector("[data-test-script-state=running]");

async function endOfNextRun(patience) {
  const before = currentRuns();
  const deadline = performance.now() + patience;
  while (isRunning() || (currentRuns() === before && performance.now() < deadline)) await pause(POLL_MS);
}

function noteEntry(taken) {
  const mine = taken.then(() => {
    if (entering === mine) entering = null;
  });
  entering = mine;
}

function leaveField() {
  if (typedIn) noteEntry(endOfNextRun(LONGEST_WAIT_MS));
  typedIn = null;
}

/** Once a table has its edit back as data, it starts a second run, to forget the edit. */
function leaveCell() {
  if (!document.querySelector(CELL_EDITOR)) return;
  noteEntry(endOfNextRun(LONGEST_WAIT_MS).then(() => endOfNextRun(SECOND_RUN_MS)));
}

/** A field of the same card whose value Streamlit has refused, and so would go on without. */
function refusedField(control) {
  const card = control.matches("button") ? control.closest('[class*="st-key-card-"]') : null;
  return card?.querySelector(`${FIELDS}[aria-invalid="true"]`);
}

async function clickAfterEntry(control, click) {
  // A value is stored as its run starts, and whoever leaves the screen need not wait for the rest.
  await (control.matches("a") ? Promise.race([entering, pause(LONGEST_WAIT_MS)]) : entering);
  if (click !== lastClick) return;
  entering = null;
  control.click();
}

function holdClick(event) {
  const control = event.target.closest(CONTROLS);
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  lastClick = event;
  typedIn?.blur();
  const refused = refusedField(control);
  if (!entering && !refused) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if (refused) refused.focus();
  else clickAfterEntry(control, event);
}

const listen = (type, listener) => window.addEventListener(type, listener, { capture: true });

listen("input", ({ target }) => {
  if (target.matches(FIELDS)) typedIn = target;
});
listen("keydown", ({ key }) => {
  if (key !== "Enter" && key !== "Tab") return;
  leaveField();
  leaveCell();
});
listen("focusout", leaveField);
// A cell's editor closes at a press outside it, or at a click on one of its options.
listen("pointerdown", leaveCell);
listen("click", leaveCell);
listen("mousedown", (event) => {
  // The field keeps the focus until the click, or its run could move the button from the pointer.
  if (typedIn && event.target.closest(CONTROLS)) event.preventDefault();
});
listen("click", holdClick);
