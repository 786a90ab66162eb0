import { button, el } from "../dom.js";

/** A form that stays open until `submit()` resolves, and shows why if it rejects. */
export function openRequest(parent, { heading, confirm, wide = false }, fields, submit) {
  const problem = el("p", { role: "alert", "data-tone": "bad" });
  const go = el("button.lw-button.lw-primary", {}, confirm);
  const onsubmit = async (event) => {
    event.preventDefault();
    go.disabled = true;
    try {
      await submit();
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
      go.disabled = false;
    }
  };
  const actions = el("div.lw-actions", {}, button(".lw-button", () => dialog.close(), "Cancel"), go);
  const dialog = el(
    `dialog.lw-dialog.lw-card.lw-assistant-dialog${wide ? ".lw-wide-dialog" : ""}`,
    { role: "dialog", "aria-label": heading, onclose: () => dialog.remove() },
    el("form.lw-form", { onsubmit }, el("h2", {}, heading), fields, problem, actions),
  );
  parent.append(dialog);
  dialog.showModal();
  return { go, problem };
}

export const field = (label, input) => el("label.lw-assistant-field", {}, label, input);
