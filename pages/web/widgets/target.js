import { el, fill, option } from "../dom.js";
import { counted } from "../format.js";

const USUAL = [0.8, 0.85, 0.9, 0.95, 0.98, 0.99];

/** The menu that sets the share of rows that should be right, and about how many checks are left. */
export function targetControl(session, signal) {
  const menu = el("select", { "aria-label": "Target" });
  const left = el("span.lw-checks-left");
  const element = el("label.lw-target", {}, "Target", menu, left);
  menu.addEventListener("change", () => session.act("target", { share: menu.value ? Number(menu.value) : null }));
  let listed = null;
  const draw = () => {
    const accuracy = session.state?.accuracy;
    const waiting = session.actions.waiting.findLast(({ type }) => type === "target");
    const target = waiting ? waiting.share : (accuracy?.target ?? null);
    // A script may have set one that is not usual. An open menu must not be rebuilt at each poll.
    const shares = [...new Set([...USUAL, target ?? USUAL[0]])].sort();
    if (listed !== shares.join()) fill(menu, option("", "None"), shares.map((share) => option(share, `${inPerCent(share)} right`)));
    listed = shares.join();
    if (menu.value !== String(target ?? "")) menu.value = target ?? "";
    menu.disabled = !accuracy;
    left.textContent = accuracy && !waiting ? wordsFor(accuracy) : "";
  };
  session.on(["change"], draw, signal);
  draw();
  return element;
}

const inPerCent = (share) => `${Number((100 * share).toFixed(2))}%`;

function wordsFor({ target, isReached, checksLeft, checked, wanted }) {
  if (target === null) return "Set one to see how many checks are left.";
  const basis = checked ? "" : ", by the model's own estimate";
  if (checksLeft) return `About ${counted(checksLeft, "check")} left${basis}.`;
  if (!isReached) return "Every row has been checked.";
  return wanted ? `It looks reached${basis}. Confirm that by the spot check.` : "Reached.";
}
