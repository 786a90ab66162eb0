import { tidy } from "../data/groups.js";
import { el, fill } from "../dom.js";
import { openForm } from "./form_dialog.js";

const ADVICE = "These groups are alike. Change a name, or untick what does not belong. Parents with one name become one.";

/** Proposes parents for the groups that have none, and stores those that the user keeps. */
export async function suggestParents(host, session, titleOf) {
  const [note, list] = [el("p.lw-note-line", {}, "Looking for related groups…"), el("div.lw-list.lw-families")];
  let families = [];
  const use = () => {
    const links = families.flatMap(({ name, members }) =>
      members.filter(({ box }) => box.checked && tidy(name.value)).map(({ id }) => [id, name.value]),
    );
    if (links.length) session.act("place", { links });
  };
  openForm(host, { heading: "Suggested parents", confirm: "Use these parents", wide: true }, [note, list], use);
  try {
    const links = await session.api.get("suggested-parents");
    families = [...Map.groupBy(links, ([, parent]) => parent)].map(([parent, own]) => family(parent, own.map(([id]) => id), titleOf));
    note.textContent = families.length ? ADVICE : "No groups without a parent are clearly related.";
    fill(list, families.map(({ element }) => element));
  } catch (error) {
    note.textContent = error.message;
  }
}

function family(parent, ids, titleOf) {
  const tickBox = (attributes) => el("input", { type: "checkbox", checked: "", ...attributes });
  const members = ids.map((id) => ({ id, box: tickBox({}) }));
  const onchange = ({ target }) => members.forEach(({ box }) => (box.checked = target.checked));
  const name = el("input", { value: parent, "aria-label": "Name of the parent", maxlength: 200 });
  const element = el(
    "div.lw-family",
    {},
    tickBox({ "aria-label": `Use ${parent}`, onchange }),
    name,
    el("div", {}, members.map(({ id, box }) => el("label", {}, box, titleOf(id)))),
  );
  return { name, members, element };
}
