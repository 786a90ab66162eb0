import { isPair } from "../data/saved.js";
import { counted, percent } from "../format.js";
import { KINDS } from "../kinds.js";
import { describeAssignment, describeFix } from "./fix_words.js";

const VERDICTS = { same: "same group", different: "different groups", skipped: "skipped" };

/** What one of the user's stored actions did, in a few words that can follow "Undone:". */
export function describeAction(action, session) {
  const { type, subject, replaced, added, removed, whose, version, addedRows } = action;
  const said = (given) => describeGiven(given, session);
  const withdrawn = `${counted(removed, "answer")} retracted`;
  const words = {
    answer: () => (replaced && isPair(replaced) ? describeChange(subject, replaced) : said(subject)),
    fix: () => (replaced ? `${said(subject)}, in place of ${session.groups.nameFor(replaced)}` : said(subject)),
    retract: () => `the retraction of “${said(subject)}”`,
    mend: () => `the retraction of “${said(subject)}”`,
    confirm: () => `that “${said(subject)}” is right`,
    settle: () => `settled as “${said(subject)}”${removed ? `, with ${withdrawn}` : ""}`,
    "retract-all": () => `the retraction of all by ${whose ?? "people with no name"}, ${counted(removed, "item")}`,
    assign: () => `the assignment of rows to ${counted(added, "group")}`,
    divide: () => "the division into parts",
    import: () => `the import of ${counted(added, "answer")}`,
    return: () => (version ? `the return to version ${version}` : "the return to an earlier version"),
    adopt: () => "the adoption of an experiment's result",
    data: () =>
      addedRows ? `${counted(Math.abs(addedRows), "row")} ${addedRows > 0 ? "added" : "taken out"}` : "the change of the columns' roles",
    choose: () => describeChoices(action),
  };
  return words[type]?.() ?? "nothing new, as that was so already";
}

function describeGiven(given, session) {
  const { groups } = session;
  if (given.fix) return describeFix(given.fix, session);
  if (isPair(given)) return `rows ${given.a} and ${given.b}, ${verdictOf(given)}`;
  // The name that the user said, which an undo may have taken from the group.
  return describeAssignment(given, { nameFor: () => given.name || groups.nameFor(given) });
}

const verdictOf = ({ kind }) => KINDS[kind].words.toLowerCase();

function describeChange(now, before) {
  const pair = `rows ${now.a} and ${now.b}`;
  if (now.kind === before.kind) return `${pair}, ${verdictOf(now)}, insisted on`;
  return `${pair}, changed from “${verdictOf(before)}” to “${verdictOf(now)}”`;
}

function describeChoices({ chosen, choices, audited }) {
  if (choices > 1 && chosen[0].kind === "name") return `the names of ${counted(choices, "cluster")}`;
  if (chosen[0].kind === "parent") return describePlacing(chosen, choices);
  const words = {
    dismissed: () => "a proposed group dismissed",
    name: (value, of, old) => {
      if (!value) return old ? `the name “${old}” taken away` : `the name of cluster ${of} taken away`;
      return old ? `“${old}” renamed “${value}”` : `cluster ${of} named “${value}”`;
    },
    judged: () => "an answer about whole groups", // only in the logs of earlier releases
    list: (value) => `your list of ${counted(value, "group")}`,
    method: (value) => `the method ${value}`,
    clusters: (value) => (value === null ? "the number of clusters left open" : "the new number of clusters"),
    overrides: () => "the expert settings",
    device: (value) => `the device ${value}`,
    auto_refine: (value) => `refining by itself switched ${value ? "on" : "off"}`,
    file_map: (value) => (value ? "the file's UMAP as the map" : "Linkwise's own map"),
    overlap: (value) => `an overlap of ${percent(value)}`,
    pin: (value, of) => `version ${of} ${value ? "pinned" : "unpinned"}`,
    verdict: (value) => `the audit's verdict on rows ${audited.a} and ${audited.b}, ${VERDICTS[value]}`,
  };
  return chosen.map(({ kind, value, of, old }) => words[kind](value, of, old)).join(", and ");
}

function describePlacing(chosen, count) {
  const [{ value }] = chosen;
  if (count > chosen.length || chosen.some((each) => each.value !== value)) return "a change to the tree";
  return `${counted(count, "group")} ${value ? `put under “${value}”` : "moved to the top level"}`;
}
