const STREAMLIT_BUTTONS = ".stButton, .stFormSubmitButton, .stDownloadButton";

// The first click reruns the page, so the second would press whatever has moved under the pointer.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest(STREAMLIT_BUTTONS)) event.stopPropagation();
  },
  { capture: true },
);
