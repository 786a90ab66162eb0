/** Asks before it downloads, since a browser keeps quiet about why a download failed. */
import { el } from "./dom.js";

const UNREACHABLE = "Linkwise cannot be reached, so nothing was downloaded. Try again when it is running.";

async function problemWith(address) {
  try {
    if ((await fetch(address, { method: "HEAD" })).ok) return null;
    return (await (await fetch(address)).json()).error ?? UNREACHABLE;
  } catch {
    return UNREACHABLE;
  }
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest(".lw-file-link");
  if (!link) return;
  event.preventDefault();
  if (event.detail > 1) return;
  const problem = await problemWith(link.href);
  link.nextElementSibling?.remove();
  if (problem) link.after(el("p.lw-problem", { role: "alert" }, problem));
  else el("a", { href: link.href, download: "" }).click();
});
