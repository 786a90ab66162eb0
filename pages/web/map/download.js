import { button, el } from "../dom.js";
import { counted } from "../format.js";
import { JobBar } from "../panel/job_bar.js";

const TITLE =
  "Every row with its cluster, confidence and place on the map. Text that looks like a " +
  "formula gets an apostrophe before it. Export has other formats.";

/** The link to the clusters as CSV. While they lack some work, it waits and says so. */
export function downloadLink(session) {
  const address = { href: session.api.address("export"), download: "" };
  const onclick = (event) => {
    if (!missingChanges(session)) return;
    event.preventDefault();
    waitToDownload(link.closest(".lw-screen"), session, () => el("a", address).click());
  };
  const link = el("a", { ...address, title: TITLE, onclick }, "Download CSV");
  return link;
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
