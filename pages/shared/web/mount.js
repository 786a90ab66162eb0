import { Session } from "./data/session.js";
import { el } from "./dom.js";
import { bindKeys } from "./keys.js";
import { MapView } from "./map/map_view.js";
import { MapScreen } from "./map_screen.js";
import { banner } from "./panel/banner.js";
import { JobBar } from "./panel/job_bar.js";
import { PairView } from "./panel/pair_view.js";
import { Receipt } from "./panel/receipt.js";
import { Scoreboard } from "./panel/scoreboard.js";
import { ReviewScreen } from "./review_screen.js";
import { followTheme } from "./theme.js";

const SCREENS = { map: MapScreen, review: ReviewScreen };
let mounted = null;

/**
 * Puts a screen on the page, and returns the function that takes it off.
 *
 * Streamlit also calls this on a rerun or a change of theme. The screen is then left as it is,
 * and the pair with it.
 */
export function mount({ parentElement, data: { project, screen } }) {
  const id = `${screen}/${project}`;
  if (mounted?.id !== id) {
    mounted?.remove();
    mounted = { id, ...build(Session.of(project), screen) };
  }
  const own = mounted;
  if (own.root.parentElement !== parentElement) parentElement.append(own.root);
  return () =>
    setTimeout(() => {
      if (own.root.isConnected) return;
      own.remove();
      if (mounted === own) mounted = null;
    });
}

function build(session, name) {
  const life = new AbortController();
  const { signal } = life;
  const map = new MapView(session, (row) => screen.pick(row), signal);
  const pairView = new PairView(session, signal);
  const receipt = new Receipt(session, signal);
  const screen = new SCREENS[name]({ session, map, pairView, receipt }, signal);
  const scoreboard = new Scoreboard(session, (moved) => map.setLook({ moved }), signal);
  const root = el(
    `div.lw-screen.lw-${name}-screen`,
    {},
    el("div.lw-status", {}, scoreboard.element, new JobBar(session, signal).element),
    banner(session, signal),
    el("div.lw-body", {}, map.element, screen.element),
  );
  const onTheme = (theme) => {
    map.setLook({ theme });
    pairView.setTheme(theme);
  };
  followTheme(root, onTheme, signal);
  bindKeys(screen.keys, signal);
  session.follow(signal);
  const remove = () => {
    life.abort();
    root.remove();
  };
  return { root, remove };
}
