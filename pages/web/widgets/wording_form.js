import { contentsOf } from "../data/contents.js";
import { Feed } from "../data/feed.js";
import { el } from "../dom.js";
import { counted } from "../format.js";

export const LONGEST_WORDING = 2000;
export const KEYWORDS_HELP = 'Searches with commas between them, such as: knee, "left leg", shin -pad. They are hints, and pin no row.';

/** How many rows some keywords find, or why they cannot be read. */
export class KeywordHits {
  element = el("small", { role: "status" });
  #api;
  #feed = new Feed((hits, refusal) => {
    this.element.textContent = refusal ?? (hits === null ? "" : `${counted(hits, "row")} found`);
    this.element.dataset.tone = refusal ? "bad" : "";
  });

  constructor(api) {
    this.#api = api;
  }

  show(keywords) {
    this.#feed.want(keywords, () => (keywords.trim() ? this.#api.get("keyword-hits", { keywords }) : null));
  }
}

/** One group's description and keywords. Each is saved when the user leaves its field. */
export class WordingForm {
  #session;
  #cluster = null;
  #hits;
  #fields = {
    description: el("input", { placeholder: "What belongs in this group" }),
    keywords: el("input", { placeholder: "Words that point to it, with commas between", title: KEYWORDS_HELP }),
  };
  /** What each field held when it was last filled or saved. */
  #known = {};

  constructor(session, signal) {
    this.#session = session;
    this.#hits = new KeywordHits(session.api);
    const { description, keywords } = this.#fields;
    for (const [name, field] of Object.entries(this.#fields)) {
      field.maxLength = LONGEST_WORDING;
      field.addEventListener("change", () => this.#save(name));
    }
    keywords.addEventListener("input", () => this.#hits.show(keywords.value));
    const line = (words, field) => el("label", {}, el("span", {}, words), field);
    const keywordsLine = el("div", { hidden: "" }, line("Keywords", keywords), this.#hits.element);
    contentsOf(session).then(({ texts }) => (keywordsLine.hidden = !texts), console.warn);
    this.element = el("div.lw-wording", {}, el("div", {}, line("Description", description)), keywordsLine);
    session.on(["change"], () => this.#refresh(), signal);
  }

  show(cluster) {
    if (cluster !== this.#cluster) {
      // What is being typed is meant for the group before.
      for (const name of Object.keys(this.#known)) this.#save(name);
      [this.#cluster, this.#known] = [cluster, {}];
    }
    this.#refresh();
  }

  #save(name) {
    const { value } = this.#fields[name];
    if (value === this.#known[name]) return;
    this.#known[name] = value;
    this.#session.act("edit-group", { cluster: this.#cluster, [name]: value });
  }

  /** Neither what is being typed nor what the server has refused is replaced. */
  #refresh() {
    const group = this.#session.groups.all().find(({ cluster }) => cluster === this.#cluster);
    for (const [name, field] of Object.entries(this.#fields)) {
      const isKept = name in this.#known && (field.value !== this.#known[name] || this.#session.refusal);
      if (isKept) continue;
      this.#known[name] = group?.[name] ?? "";
      if (field.value !== this.#known[name]) field.value = this.#known[name];
    }
    this.#hits.show(this.#fields.keywords.value);
  }
}
