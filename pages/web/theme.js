const CHECK_MS = 400;

/** Keeps `data-theme` on `root` in step with Streamlit's theme, which sends no event. */
export function followTheme(root, onChange, signal) {
  const check = () => {
    if (!root.isConnected) return;
    const theme = getComputedStyle(root).colorScheme === "dark" ? "dark" : "light";
    if (root.dataset.theme === theme) return;
    root.dataset.theme = theme;
    onChange(theme);
  };
  const timer = setInterval(check, CHECK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  queueMicrotask(check); // once `root` is on the page
}
