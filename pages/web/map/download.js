import { Hindrance, Refusal } from "../data/api.js";
import { button, el } from "../dom.js";
import { counted } from "../format.js";
import { JobBar } from "../panel/job_bar.js";

const TITLE =
  "Every row with its cluster, confidence and place on the map. Text that looks like a " +
  "formula gets an apostrophe before it. Export has other formats.";
const UNREACHABLE = "Linkwise did not send the file. Check that it is running, and try again.";
const SAVING_MS = 60_000; // the browser reads the file some time after the click

/** The link to the clusters as CSV. While they lack some work, it waits and says so. */
export function downloadLink(session) {
  const onclick = (event) => {
    event.preventDefault();
    if (link.ariaBusy) return;
    const parent = link.closest(".lw-screen");
    const download = async () => {
      [link.ariaBusy, link.textContent] = ["true", "Preparing…"];
      await save(session).catch((error) => tellWhyNot(parent, error));
      [link.ariaBusy, link.textContent] = [null, "Download CSV"];
    };
    if (missingChanges(session)) waitToDownload(parent, session, download);
    else download();
  };
  const link = el("a", { href: session.api.address("export"), download: "", title: TITLE, onclick }, "Download CSV");
  return link;
}

/** Fetches the file first, since a browser keeps quiet about why a download failed. */
async function save({ api, project }) {
  const href = URL.createObjectURL(await api.file("export"));
  el("a", { href, download: `${project}-clusters.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

function tellWhyNot(parent, error) {
  const heading = "Nothing was downloaded";
  const isExplained = error instanceof Refusal || error instanceof Hindrance;
  const dialog = el(
    "dialog.lw-dialog.lw-card",
    { role: "dialog", "aria-label": heading, onclose: () => dialog.remove() },
    el("h2", {}, heading),
    el("p", {}, isExplained ? error.message : UNREACHABLE),
    el("div.lw-actions", {}, button(".lw-button", () => dialog.close(), "Close")),
  );
  parent.append(dialog);
  if (dialog.isConnected) dialog.showModal();
}

function missingChanges({ actions, state }) {
  return actions.waiting.length + (state?.pending ?? 0);
}

function waitToDownload(parent, session, download) {
  const closing = new AbortController();
  const heading = "The file would lack the latest work";
  const missing = el("p", { role: "status" });
  const close = () => {
    closing.abort();
    dialog.close();
    dialog.remove();
  };
  const finish = () => {
    close();
    download();
  };
  const update = () => {
    const count = missingChanges(session);
    if (!dialog.isConnected) close();
    else if (!count) finish();
    else missing.textContent = `The clusters lack ${counted(count, "change")}. The download starts after the refinement.`;
  };
  const dialog = el(
    "dialog.lw-dialog.lw-card",
    { role: "dialog", "aria-label": heading, onclose: close },
    el("h2", {}, heading),
    missing,
    new JobBar(session, closing.signal).element,
    el(
      "div.lw-actions",
      {},
      el("button.lw-button", { type: "button", autofocus: "", onclick: close }, "Close"),
      button(".lw-button", finish, "Download without the changes"),
    ),
  );
  parent.append(dialog);
  dialog.showModal();
  session.on(["change"], update, closing.signal);
  update();
}
