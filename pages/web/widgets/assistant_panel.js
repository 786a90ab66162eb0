import { Refusal } from "../data/api.js";
import { button, el, fill, linkTo } from "../dom.js";
import { counted, number } from "../format.js";
import { askToConnect } from "./assistant_connection.js";
import { askConsent } from "./assistant_consent.js";
import { reviewProposals } from "./assistant_proposals.js";

const BUSY_POLL_MS = 400;
const IDLE_POLL_MS = 2000;
const ERRANDS = { read: "Read rows…", propose: "Propose a codebook…", name: "Name and describe groups…" };
const INVITATION = "A language model can read rows for you, propose a codebook, and name groups.";
const HOW_TO_SET = "Whoever starts this server can set one, with --assistant-url and --assistant-model.";

/** The assistant: which model it is, what it can be asked to do, and how its task is going. */
export class AssistantPanel {
  element = el("div.lw-assistant");
  #session;
  #head = el("div.lw-actions");
  #offers = el("div.lw-actions");
  #task = el("div.lw-assistant-task");
  #progress = el("progress", { "aria-label": "The assistant's progress", max: 1 });
  #words = el("p", { role: "status" });
  #refusal = el("p", { role: "alert", "data-tone": "bad" });
  #status = null;
  #drawn = null;
  #requests = 0;
  #wake = () => {};

  constructor(session, signal) {
    this.#session = session;
    fill(this.element, this.#head, this.#offers, this.#task, this.#refusal);
    this.#follow(signal);
  }

  async #follow(signal) {
    while (!signal.aborted) {
      const request = this.#requests;
      try {
        const status = await this.#session.api.get("assistant");
        // It may be older than the reply to a click that came meanwhile.
        if (request === this.#requests) this.#show(status);
      } catch (error) {
        console.warn("The next poll asks again", error);
      }
      await new Promise((resolve) => {
        this.#wake = resolve;
        setTimeout(resolve, isBusy(this.#status?.task) ? BUSY_POLL_MS : IDLE_POLL_MS);
      });
    }
  }

  /** Rejects with the server's reason, for a dialog to show. */
  #send = async (route, body = {}) => {
    this.#refusal.textContent = "";
    const status = await this.#session.api.post(`assistant-${route}`, body);
    this.#requests++;
    this.#show(status);
    this.#wake();
  };

  #button(selector, text, route, body) {
    const explain = (error) => (this.#refusal.textContent = error instanceof Refusal ? error.message : "The server does not answer.");
    return button(selector, () => this.#send(route, body).catch(explain), text);
  }

  #show(status) {
    const { model, task, hasAnswered } = (this.#status = status);
    this.#progress.value = task?.fraction ?? 0;
    this.#words.textContent = task ? describe(task) : "";
    // Buttons are made anew only if they differ, or one could vanish under a click.
    const looks = JSON.stringify([model, hasAnswered, task?.state, isBusy(task) || task]);
    if (looks === this.#drawn) return;
    this.#drawn = looks;
    this.#drawHead(status);
    this.#drawOffers(status);
    this.#drawTask(task);
  }

  #drawHead({ model, mayConnect, task }) {
    const connect = () => askToConnect(this.element, this.#status.model, (body) => this.#send("connect", body));
    const about = model ? `${model.name} at ${model.url}` : `${INVITATION} ${mayConnect ? "Nothing is sent until you agree." : HOW_TO_SET}`;
    const change = mayConnect && !isBusy(task) && button(".lw-button", connect, model ? "Change…" : "Choose a model…");
    fill(this.#head, el("h2", {}, "Assistant"), el("p", {}, about), change);
  }

  #drawOffers({ model, task, hasAnswered, usualRows }) {
    const start = (order) => this.#send("start", order);
    const offer = ([errand, text]) => button(".lw-button", () => askConsent(this.element, this.#session.api, { errand, usualRows }, start), text);
    // Proposals that wait are paid for, and another task would replace them.
    const isFree = model && !isBusy(task) && !task?.proposals.length;
    const check = hasAnswered && linkTo("review", this.#session.project, "Check its answers", "checks");
    fill(this.#offers, isFree && Object.entries(ERRANDS).map(offer), check);
  }

  #drawTask(task) {
    this.#task.dataset.state = task?.state ?? "";
    if (!task) return fill(this.#task);
    if (isBusy(task)) {
      const stop = task.state === "running" && this.#button(".lw-button", "Stop", "stop");
      return fill(this.#task, el("div.lw-actions", {}, this.#words, stop), this.#progress);
    }
    const { errand, terms, state, budget, read, proposals, problem, notes = [] } = task;
    const mayResume = errand === "read" && state !== "done" && read < budget;
    const resume = mayResume && this.#button(".lw-button.lw-primary", "Resume", "start", { errand, terms, rows: budget - read });
    const look = () => reviewProposals(this.element, this.#session, this.#status, () => this.#send("dismiss"));
    const review = proposals.length > 0 && button(".lw-button.lw-primary", look, "Look through them…");
    const dismiss = this.#button(".lw-button", proposals.length ? "Discard them" : "Dismiss", "dismiss");
    fill(
      this.#task,
      el("div.lw-actions", {}, this.#words, resume, review, dismiss),
      problem && el("p", { "data-tone": "bad" }, problem),
      notes.map((note) => el("small", {}, note)),
    );
  }
}

const isBusy = (task) => task?.state === "running" || task?.state === "stopping";

function describe({ errand, state, stage, budget, read, assigned, proposals }) {
  if (state === "stopping") return "Stopping. It waits for the replies under way, and keeps them.";
  if (errand !== "read") return state === "running" ? `${stage}…` : `It has made ${counted(proposals.length, "proposal")}.`;
  const count = `${number(read)} of ${counted(budget, "row")} read`;
  if (state === "running") return `${stage}: ${count}. You can go on working.`;
  return `${state === "done" ? "Done" : "Stopped"}: ${count}, and ${number(assigned)} assigned.`;
}
