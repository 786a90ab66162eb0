import { button, el, fill, option } from "../dom.js";
import { counted, number, percent } from "../format.js";
import { describeFix } from "../panel/fix_words.js";
import { askToConfirm } from "./confirmation.js";
import { Paged } from "./paged.js";

const OVERLAPS = [0, 0.05, 0.1, 0.2, 0.3, 0.5, 1];
const FEW_PAIRS = 20;
const MOST_FIXES = 6;
const UNMEASURED = "This estimate misses the mistakes that Linkwise shares with it. A spot check, on Progress, finds those.";

/** Who is answering, how far they agree, and how much each person's answers weigh. */
export class People {
  #session;
  #me = el("div.lw-actions");
  #agreement = el("div.lw-measure", { "data-measure": "alpha" });
  #overlap;
  #list = new Paged();

  constructor(session) {
    this.#session = session;
    const onchange = ({ target }) => session.act("overlap", { share: Number(target.value) });
    this.#overlap = el("select", { onchange });
    const meaning = el("small", {}, "of each person's questions are ones that another has answered.");
    const overlap = el("label.lw-measure", {}, el("b", {}, "Overlap"), this.#overlap, meaning);
    const columns = ["Person", "Pairs", "Assigned", "Est. mistakes", ""].map((title) => el("small", {}, title));
    this.element = el(
      "div.lw-asking-pair",
      {},
      this.#me,
      el("div.lw-measures", {}, this.#agreement, overlap),
      el("div.lw-entry.lw-person", {}, columns),
      this.#list.element,
      el("small", {}, "The more mistakes are estimated, the less a person's answers weigh."),
    );
  }

  show({ people, spotChecked, present, agreement, overlap }) {
    const found = new Map(Object.entries(spotChecked));
    this.#drawMe();
    const alpha = agreement.alpha?.toFixed(2) ?? "–";
    fill(this.#agreement, el("b", {}, "Krippendorff's α"), el("strong", {}, alpha), el("small", {}, reading(agreement)));
    if (this.#overlap.value !== String(overlap)) {
      fill(this.#overlap, [...new Set([...OVERLAPS, overlap])].map((share) => option(share, percent(share))));
      this.#overlap.value = overlap;
    }
    this.#list.show(people, (some) => some.map((person) => this.#entry(person, present.includes(person.by), found.get(person.by))));
  }

  #drawMe() {
    const { me } = this.#session.state;
    const login = `/login?${new URLSearchParams({ onward: location.pathname + location.search })}`;
    const [href, words] = me ? ["/logout", "Sign out"] : [login, "Give your name"];
    const heading = el("h2", {}, me ? `You answer as ${me}` : "Your answers have no name");
    fill(this.#me, heading, el(`a.lw-button${me ? "" : ".lw-primary"}`, { href }, words));
  }

  #askToRetract(person, isAssistant) {
    const { saved } = this.#session;
    const [pairs, assignments, fixes] = [saved.answers, saved.assignments, saved.fixes].map((all) => all.filter(({ by }) => by === person));
    const assigned = assignments.reduce((rows, { kind, size }) => rows + (kind === "assign" ? size : 0), 0);
    const all = `${counted(pairs.length, "pair")}, ${counted(assigned, "assigned row")} and ${fixes.length === 1 ? "1 fix" : `${number(fixes.length)} fixes`}`;
    const taken = isAssistant ? `the ${counted(assigned, "row")} that it has assigned. People's answers stay` : all;
    const listed = fixes.toReversed().slice(0, MOST_FIXES).map((fix) => `• ${describeFix(fix, this.#session)}`);
    if (fixes.length > MOST_FIXES) listed.push(`• and ${number(fixes.length - MOST_FIXES)} more`);
    const words = {
      heading: `Retract all by ${person ?? "people with no name"}?`,
      consequences: [`This withdraws ${taken}.`, ...listed, "Undo brings them back."],
      decline: "Keep them",
      confirm: "Retract them all",
    };
    askToConfirm(this.element, words, () => this.#session.act("retract-all", { whose: person }));
  }

  #entry({ by, answers, assignments, error_rate: rate, is_assistant: isAssistant }, isPresent, found) {
    const retract = () => this.#askToRetract(by, isAssistant);
    return el(
      "div.lw-entry.lw-person",
      { "data-key": by ?? "" },
      el("span", { title: by ?? "" }, isAssistant && el("small.lw-assistant-mark", {}, "Model"), by ?? el("i", {}, "No name"), isPresent && el("small", { "data-tone": "good" }, " here now")),
      el("span", {}, number(answers)),
      el("span", {}, number(assignments)),
      el("span", {}, rate === null ? "–" : percent(rate)),
      button(".lw-button", retract, "Retract all"),
      isAssistant && el("small.lw-assistant-note", {}, found ? `The spot check found ${found[0]} wrong among ${counted(found[1], "row")} that it assigned.` : UNMEASURED),
    );
  }
}

function reading({ alpha, ...shared }) {
  const pairs = shared.pairs + shared.rows;
  if (!pairs) return "No two people have answered the same question yet.";
  const basis = `On ${counted(pairs, "shared question")}`;
  if (alpha === null || pairs < FEW_PAIRS) return `${basis}, too few to judge by.`;
  if (alpha >= 0.8) return `${basis}. The team agrees well.`;
  return `${basis}. ${alpha >= 0.667 ? "The team mostly agrees." : "Talk over what makes a group."}`;
}
