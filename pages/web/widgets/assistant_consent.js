import { Feed } from "../data/feed.js";
import { el, fill } from "../dom.js";
import { field, openRequest } from "./assistant_dialog.js";

const WORDS = {
  read: ["Have the assistant read rows", "It reads the rows that are most worth knowing. Your own answers always win, and some go along as examples."],
  propose: ["Have the assistant propose a codebook", "It sees a random sample of the rows. You then accept or change each group."],
  name: ["Have the assistant name and describe groups", "It sees typical rows of each group that lacks a name or a description. You then accept or change each proposal."],
};

/** Shows what a task would send, and where. Only then can the user have `start(order)` called. */
export function askConsent(parent, api, { errand, usualRows }, start) {
  const rows = el("input", { type: "number", min: 1, value: usualRows, required: "" });
  const instruction = el("input", { placeholder: "by the injured body part", maxlength: 1000, required: "" });
  const setting = { read: field("Rows to read", rows), propose: field("How should the rows be grouped?", instruction) }[errand];
  const view = el("div.lw-assistant-preview");
  const [heading, about] = WORDS[errand];
  const order = () => ({ errand, rows: Number(rows.value), instruction: instruction.value });
  let terms = null;
  const fields = [el("p", {}, about), setting, view];
  const { go, problem } = openRequest(parent, { heading, confirm: "Send", wide: true }, fields, () => start({ ...order(), terms }));
  const feed = new Feed((preview, refusal) => {
    terms = preview?.terms;
    go.disabled = !preview;
    problem.textContent = refusal ?? "";
    fill(view, preview ? shown(preview) : []);
    // The row itself comes last, and matters most here.
    view.lastElementChild?.scrollTo(0, view.lastElementChild.scrollHeight);
  });
  let edits = 0;
  const refresh = () => {
    go.disabled = true;
    if (errand === "propose" && !instruction.value.trim()) return fill(view);
    if (!view.hasChildNodes()) fill(view, el("p.lw-note-line", {}, "Working out what would be sent…"));
    feed.want(++edits, () => api.post("assistant-preview", order()));
  };
  setting?.addEventListener("input", refresh);
  refresh();
}

function shown({ url, model, whereabouts, amount, columns, messages }) {
  const facts = {
    "Goes to": `${model} at ${url}. ${whereabouts}`,
    "How much": amount,
    Columns: `${columns.join(", ")}. No other column is sent.`,
  };
  const message = ({ role, content }) => el("div", {}, el("small", {}, role), el("pre", {}, content));
  return [
    el("dl", {}, Object.entries(facts).flatMap(([name, text]) => [el("dt", {}, name), el("dd", {}, text)])),
    el("h3", {}, "One request, exactly as it is sent"),
    el("div.lw-assistant-messages", { tabindex: 0 }, messages.map(message)),
  ];
}
