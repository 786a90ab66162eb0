/**
 * Makes a component's `mount`, which puts `build(data, signal)`'s element on the page and returns
 * the function that takes it off.
 *
 * Streamlit also calls `mount` on a rerun or a change of theme. The element is then left as it
 * is, and the pair with it.
 */
export function mounting(build) {
  let mounted = null;
  return ({ parentElement, data }) => {
    if (!parentElement.isConnected) return; // the user went on while the modules were loading
    const id = JSON.stringify(data);
    if (mounted?.id !== id) {
      mounted?.life.abort();
      const life = new AbortController();
      const root = build(data, life.signal);
      life.signal.addEventListener("abort", () => root.remove());
      mounted = { id, life, root };
    }
    const own = mounted;
    if (own.root.parentElement !== parentElement) parentElement.append(own.root);
    return () =>
      setTimeout(() => {
        if (own.root.isConnected) return;
        own.life.abort();
        if (mounted === own) mounted = null;
      });
  };
}
