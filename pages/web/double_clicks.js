// A button that may be pressed quickly many times, such as a zoom, says so with `data-repeats`.
const BUTTONS = ".stButton, .stFormSubmitButton, .stDownloadButton, .lw-screen :is(button, a):not([data-repeats])";

// The second click, or an Enter that is held down, would act on whatever the first has brought up.
function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

const onClick = (event) => event.detail > 1 && event.target.closest(BUTTONS) && swallow(event);
const onKey = (event) => event.repeat && event.key === "Enter" && !event.target.matches("textarea") && swallow(event);
document.addEventListener("click", onClick, { capture: true });
document.addEventListener("keydown", onKey, { capture: true });
