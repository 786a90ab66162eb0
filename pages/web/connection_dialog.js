const TITLE = "Connection error";

/**
 * Closes Streamlit's dialog about a lost connection, which no option turns off. A screen goes on
 * taking answers without the server, and says so itself.
 */
export function dismissConnectionDialog(signal) {
  const dismiss = () => {
    for (const dialog of document.querySelectorAll(".stDialog")) {
      if (dialog.textContent.startsWith(TITLE)) dialog.querySelector("[aria-label=Close]")?.click();
    }
  };
  const observer = new MutationObserver(dismiss);
  observer.observe(document.body, { childList: true });
  signal.addEventListener("abort", () => observer.disconnect());
  dismiss();
}
