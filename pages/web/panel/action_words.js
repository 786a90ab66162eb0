import { isPair } from "../data/saved.js";
import { counted, exactPercent, percent } from "../format.js";
import { KINDS } from "../kinds.js";
import { describeAssignment, describeFix } from "./fix_words.js";

const VERDICTS = { same: "same group", different: "different groups", skipped: "skipped" };
const WORDING = ["closed", "description", "keywords"];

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
    assign: () => describeBatch(action),
    divide: () => "the division into parts",
    import: () => `the import of ${counted(added, "answer")}`,
    return: () => (version ? `the return to version ${version}` : "the return to an earlier version"),
    adopt: () => "the adoption of an experiment's result",
    data: () =>
      addedRows ? `${counted(Math.abs(addedRows), "row")} ${addedRows > 0 ? "added" : "taken out"}` : "the change of the columns' roles",
    choose: () => describeChoices(action, session),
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

/** Rows that one action put in several groups. */
function describeBatch({ assigned, added, source }) {
  const rows = counted(assigned, "row");
  return source === "assistant" ? `the assistant's labels for ${rows}` : `the assignment of ${rows} to ${counted(added, "group")}`;
}

function describeChoices({ chosen, choices, audited }, { groups }) {
  const [first] = chosen;
  const nameOf = (cluster) => `“${groups.nameFor({ cluster })}”`;
  if (first.kind === "list") return describeCodebook(chosen);
  const isAboutSeveral = choices > chosen.length || chosen.some(({ of }) => of !== first.of);
  if (isAboutSeveral && chosen.some(({ kind }) => WORDING.includes(kind))) return "the changes to your codebook";
  if (choices > 1 && chosen.every(({ kind }) => kind === "name")) return `the names of ${counted(choices, "cluster")}`;
  if (first.kind === "parent") return describePlacing(chosen, choices);
  const words = {
    dismissed: () => "a proposed group dismissed",
    name: (value, of, old) => {
      if (!value) return old ? `the name “${old}” taken away` : `the name of cluster ${of} taken away`;
      return old ? `“${old}” renamed “${value}”` : `cluster ${of} named “${value}”`;
    },
    judged: () => "an answer about whole groups", // only in the logs of earlier releases
    closed: (value) => (value ? "using only the codebook's groups" : "allowing groups beyond the codebook"),
    description: (value, of) => `the description of ${nameOf(of)}${value ? "" : " taken away"}`,
    keywords: (value, of) => `the keywords of ${nameOf(of)}${value ? "" : " taken away"}`,
    parent: (value, of) => `${nameOf(of)} ${value ? `put under “${value}”` : "moved to the top level"}`,
    spot: ({ group, name }, of) => {
      const verdict = group === null ? "skipped" : `“${groups.nameFor({ cluster: group, name })}”`;
      return `the spot check's verdict on row ${of}, ${verdict}`;
    },
    target: (value) => (value ? `a target of ${exactPercent(value)}` : "no target"),
    quotes: (value, of) => (value === null ? `the quotes of ${nameOf(of)} left to Linkwise` : `the quotes of ${nameOf(of)}`),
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

function describeCodebook([list, next]) {
  if (!list.value) return "your codebook emptied";
  const others = next?.kind === "closed" ? `, with ${next.value ? "no others" : "others allowed"}` : "";
  return `your codebook of ${counted(list.value, "group")}${others}`;
}

function describePlacing(chosen, count) {
  const [{ value }] = chosen;
  if (count > chosen.length || chosen.some((each) => each.value !== value)) return "a change to the tree";
  return `${counted(count, "group")} ${value ? `put under “${value}”` : "moved to the top level"}`;
}
