import { isPair } from "./data/saved.js";
import { Session } from "./data/session.js";
import { el } from "./dom.js";
import { MapView } from "./map/map_view.js";
import { mounting } from "./mounting.js";
import { describeAssignment } from "./panel/fix_words.js";
import { followTheme } from "./theme.js";

const VERDICTS = { must: "belong together", cannot: "belong apart", unsure: "cannot be judged" };

/** Shows the map of a demo's copy. */
export const mount = mounting(({ project }, signal) => build(new Session(project), signal));

function build(session, signal) {
  const map = new MapView(session, () => {}, signal);
  const said = el("p.lw-said");
  const root = el("div.lw-screen.lw-demo-screen", {}, said, map.element);
  const showLatest = () => {
    const latest = session.given.findLast(({ kind }) => kind !== "junk");
    const text = session.trouble ?? describe(latest, session.groups);
    if (said.textContent === text) return;
    said.textContent = text;
    map.markPair(latest ? (latest.rows?.slice(0, 1) ?? [latest.a, latest.b]) : []);
  };
  session.on(["change"], showLatest, signal);
  followTheme(root, (theme) => session.setTheme(theme), signal);
  session.follow(signal);
  return root;
}

function describe(answer, groups) {
  const latest = answer && VERDICTS[answer.kind];
  const lead = "A copy, with simulated answers.";
  if (answer && !isPair(answer)) return `${lead} Latest: ${describeAssignment(answer, groups)}.`;
  return latest ? `${lead} Latest: rows ${answer.a} and ${answer.b} ${latest}.` : lead;
}
