import { dismissConnectionDialog } from "./connection_dialog.js";
import { Session } from "./data/session.js";
import { el, keycap } from "./dom.js";
import { bindKeys, MODIFIER } from "./keys.js";
import { mounting } from "./mounting.js";
import { banner } from "./panel/banner.js";
import { renewClusterLabels } from "./panel/item.js";
import { JobBar } from "./panel/job_bar.js";
import { scoreCaveat } from "./panel/score_caveat.js";
import { Scoreboard } from "./panel/scoreboard.js";
import { AnswersScreen } from "./screens/answers.js";
import { GroupsScreen } from "./screens/groups.js";
import { HistoryScreen } from "./screens/history.js";
import { InboxScreen } from "./screens/inbox.js";
import { MapScreen } from "./screens/map.js";
import { ProgressScreen } from "./screens/progress.js";
import { ReviewScreen } from "./screens/review.js";
import { TeamScreen } from "./screens/team.js";
import { followTheme } from "./theme.js";

// Each has `elements` and `keys`, and `map` if moved rows can be shown on it.
const SCREENS = {
  map: MapScreen,
  review: ReviewScreen,
  groups: GroupsScreen,
  inbox: InboxScreen,
  answers: AnswersScreen,
  history: HistoryScreen,
  progress: ProgressScreen,
  team: TeamScreen,
};

export const mount = mounting(({ project, identity, screen }, signal) => build(Session.of(project, identity), screen, signal));

function build(session, name, signal) {
  session.isPicking = () => false;
  const screen = new SCREENS[name](session, signal);
  const onShowMoved = screen.map && ((moved) => screen.map.setLook({ moved }));
  const scoreboard = new Scoreboard(session, onShowMoved, signal);
  const root = el(
    `div.lw-screen.lw-${name}-screen`,
    {},
    el("div.lw-status", {}, scoreboard.element, new JobBar(session, signal).element),
    scoreCaveat(session, signal),
    banner(session, signal),
    el("div.lw-body", {}, screen.elements),
    el("p.lw-typing-hint", {}, keycap("Esc"), " leaves the field, and brings back the shortcut keys."),
  );
  root.style.setProperty("--modifier", `"${MODIFIER}+"`);
  followTheme(root, (theme) => session.setTheme(theme), signal);
  session.on(["groups"], () => renewClusterLabels(root, session.layout?.version), signal);
  bindKeys(screen.keys, signal);
  dismissConnectionDialog(signal);
  session.follow(signal);
  return root;
}
