import { statusOf, statusOfVerdict } from "../data/links.js";
import { isVerdict } from "../data/saved.js";
import { button, el, option } from "../dom.js";
import { moment, percent } from "../format.js";
import { KINDS } from "../kinds.js";
import { describeFix } from "../panel/fix_words.js";
import { gists, tiles } from "./tiles.js";

export const STATUSES = {
  holds: ["good", "Holds"],
  broken: ["bad", "Does not hold"],
  outweighed: ["", "Outweighed"],
  waiting: ["", "Not yet refined"],
  overruled: ["warn", "Overruled by a fix"],
  moot: ["", "Asks nothing"],
};

/** Answers with both their rows, ready to be changed. `onLook(answer)` shows one in full. */
export function answerEntries(session, answers, onLook) {
  const sides = gists(session, answers.flatMap(({ a, b }) => [a, b]));
  return answers.map((answer, at) => {
    const { id, firstId, a, b, mistaken } = answer;
    const isChange = (action) => action.type === "change" && action.firstId === firstId;
    const { kind } = session.actions.waiting.findLast(isChange) ?? answer;
    const change = (to) => session.act("change", { id, firstId, kind: to });
    const [tone, status] = STATUSES[statusOf(answer, session)];
    const onchange = ({ target }) => change(target.value);
    const kinds = Object.entries(KINDS).map(([name, { sign, words }]) => option(name, `${sign} ${words}`));
    const choice = el("select", { "aria-label": `Answer on rows ${a} and ${b}`, onchange }, kinds);
    const confirm = () => session.act("confirm", { id });
    const look = () => onLook(answer);
    choice.value = kind;
    return el(
      "div.lw-entry.lw-answer-entry",
      { "data-answer": id, "data-key": firstId, onpointerenter: look, onfocusin: look },
      el("div.lw-both", {}, sides[2 * at], el("b", {}, KINDS[kind].sign), sides[2 * at + 1]),
      el(
        "div.lw-facts",
        {},
        mistaken === undefined ? el("span", { "data-tone": tone }, status) : chanceOfMistake(mistaken),
        signature(answer),
      ),
      choice,
      session.saved.outweighed.has(id)
        ? button(".lw-button", () => change(kind), "Insist")
        : mistaken !== undefined && button(".lw-button", confirm, "It is right"),
      retraction(session, id),
    );
  });
}

export function fixEntry(session, fix) {
  const [tone, status] = isVerdict(fix) ? STATUSES[statusOfVerdict(fix, session)] : [];
  return el(
    "div.lw-entry",
    { "data-fix": fix.kind, "data-key": fix.id },
    el("div.lw-wide", {}, el("b", {}, describeFix(fix, session)), tiles(session, fix.samples)),
    el("div.lw-facts", {}, status && el("span", { "data-tone": tone }, status), signature(fix)),
    retraction(session, fix.id),
  );
}

export const chanceOfMistake = (chance) =>
  el("span", { "data-tone": chance > 0.5 ? "bad" : "" }, `${percent(chance)} likely wrong`);

export function signature({ by, at }) {
  const text = [by, moment(at)].filter(Boolean).join(", ");
  return el("small", { title: text }, text);
}

export const retraction = (session, id) => button(".lw-button", () => session.act("retract", { id }), "Retract");
