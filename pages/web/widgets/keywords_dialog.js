import { titleOf } from "../data/groups.js";
import { el, option } from "../dom.js";
import { openForm } from "./form_dialog.js";
import { KEYWORDS_HELP, KeywordHits, LONGEST_WORDING } from "./wording_form.js";

/** Adds a search to the keywords of a group. At first that is the group with most of its `rows`. */
export function askWhoseKeywords(session, parent, { query, rows }) {
  const labels = session.layout?.version?.labels ?? [];
  const found = Map.groupBy(rows, (row) => labels[row]);
  const countIn = ({ cluster }) => found.get(cluster)?.length ?? 0;
  const groups = session.groups.all().filter(({ cluster }) => cluster !== null);
  groups.sort((one, other) => titleOf(one).localeCompare(titleOf(other)));
  const [likeliest] = groups.toSorted((one, other) => countIn(other) - countIn(one));
  const menu = el("select", { required: "" }, groups.map((group) => option(group.cluster, titleOf(group))));
  const field = el("input", { maxlength: LONGEST_WORDING });
  const hits = new KeywordHits(session.api);
  const propose = () => {
    const earlier = groups[menu.selectedIndex]?.keywords;
    field.value = earlier ? `${earlier}, ${query.text}` : query.text;
    hits.show(field.value);
  };
  menu.addEventListener("change", propose);
  field.addEventListener("input", () => hits.show(field.value));
  menu.value = likeliest?.cluster;
  propose();
  const fields = [
    el("label.lw-field", {}, "Group", menu),
    el("label.lw-field", {}, "Its keywords", field),
    hits.element,
    el("p.lw-note-line", {}, groups.length ? KEYWORDS_HELP : "There is no group yet. List some in Review, or wait for the first clusters."),
  ];
  const save = () => session.act("edit-group", { cluster: Number(menu.value), keywords: field.value });
  openForm(parent, { heading: "Save this search as keywords", confirm: "Save the keywords" }, fields, save);
}
