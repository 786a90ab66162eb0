import { Feed } from "../data/feed.js";
import { searchGroups } from "../data/group_search.js";
import { sameName, tidy, titleOf } from "../data/groups.js";
import { oneKey } from "../data/one_key.js";
import { button, el, fill, keycap, option } from "../dom.js";
import { number } from "../format.js";
import { markerNumber } from "../map/palette.js";
import { groupOption, newGroupOption } from "./group_option.js";
import { KeyChoice } from "./key_choice.js";
import { tableHead, tellingColumns } from "./member_table.js";

const OFFERED = 5;
const MOST_MATCHES = 20;
const MOST_WEIGHED = 200; // of a selection's rows, when its likeliest groups are asked for
const LONGEST_NAME = 200;
const OTHER = "Other"; // the server knows it by this name
const OTHER_HELP = "A real item that none of the groups takes. Linkwise looks for new groups among these.";
let choosers = 0;

/**
 * "Which group?" for some rows: their likeliest groups under the keys 1 to 5, "Other" under 0, and a
 * field that finds any other group or founds one.
 *
 * The offered groups keep their places until other rows are shown, whatever is refined meanwhile,
 * so a key always means the group that was seen beside it.
 */
export class GroupChooser {
  #session;
  #hooks;
  #rows = [];
  /** A sample of them. */
  #asked = [];
  /** Counts the calls of `show`, so that rows which are shown again get a fresh offer. */
  #turn = 0;
  /** Null while they are being fetched. */
  #offered = null;
  #rejected = null;
  /** What the list shows: groups, and perhaps a `{ newName }` last. */
  #entries = [];
  #highlighted = 0;
  #naming = null;
  #drawn = null;
  #field = el("input.lw-group-name", { "aria-label": "Find or add a group", maxlength: LONGEST_NAME, autocomplete: "off" });
  #listedNames = el("datalist", { id: `lw-listed-names-${++choosers}` });
  #saveName = el("button.lw-button.lw-primary", {}, "Save the name");
  #head = el("div.lw-table-head");
  #list = el("div.lw-options");
  #keyChoice = new KeyChoice(() => this.focus(), () => this.#draw());
  #likeliest = new Feed((reply) => this.#takeOffered(reply));

  /**
   * `onChoose(answer)` gets the details of an "assign" action, and `onHint(text)` the reason why
   * a key did nothing. `key` is the one with which the screen calls `focus()`.
   */
  constructor(session, signal, hooks) {
    [this.#session, this.#hooks] = [session, hooks];
    const onsubmit = (event) => {
      event.preventDefault();
      if (this.#naming) this.#finishNaming();
      else if (this.#text) this.#choose(this.#entries[this.#highlighted]);
    };
    this.#field.addEventListener("input", () => this.#draw(0));
    this.#field.addEventListener("keydown", (event) => this.#pressInField(event));
    const form = el("form", { onsubmit }, this.#field, this.#listedNames, keycap(hooks.key), this.#saveName);
    const words = el("span", {}, el("b", {}, OTHER), ": fits no group");
    const other = button(".lw-choose.lw-other", () => this.#choose({ newName: OTHER }), keycap("0"), words);
    other.title = OTHER_HELP;
    const foot = el("div.lw-chooser-foot", {}, other, this.#keyChoice.element);
    this.element = el("div.lw-chooser", {}, form, this.#keyChoice.paused, this.#head, this.#list, foot);
    session.on(["change", "groups", "theme"], () => this.#refresh(), signal);
    this.show([]);
  }

  /**
   * Without `offered`, it asks the server for the rows' likeliest groups, and puts the one that the
   * user has `rejected` last. No rows hide it.
   */
  show(rows, offered = null, rejected = null) {
    const stride = Math.ceil(rows.length / MOST_WEIGHED);
    [this.#rows, this.#offered, this.#rejected] = [rows, offered, rejected];
    this.#turn++;
    this.#asked = rows.filter((_, at) => at % stride === 0);
    this.element.hidden = !rows.length;
    this.element.dataset.rows = rows.length === 1 ? rows[0] : "";
    this.#leaveField();
    this.#refresh();
  }

  focus() {
    this.#field.focus();
  }

  /** Takes the digits, which choose, and 1 to 9 with Shift, which name. Returns whether it did. */
  press(event) {
    if (!this.element.checkVisibility() || this.#text) return false;
    const chooses = /^\d$/.test(event.key);
    const digit = chooses ? event.key : event.shiftKey && /^Digit([1-9])$/.exec(event.code)?.[1];
    if (!digit) return false;
    event.preventDefault();
    const group = digit === "0" ? { newName: OTHER } : this.#entries[digit - 1];
    if (event.repeat) return true;
    if (!group) this.#hooks.onHint(`No group was on screen under the key ${digit}.`);
    else if (chooses) this.#choose(group);
    else if (group.name) this.#hooks.onHint("That group has a name. You can change it in Groups.");
    else this.#startNaming(group);
    return true;
  }

  get #text() {
    return this.#naming ? "" : tidy(this.#field.value);
  }

  #refresh() {
    const { groups, api } = this.#session;
    const [rows, asked] = [this.#rows, this.#asked];
    if (!rows.length) return;
    groups.wantPreviews();
    const load = async () => {
      const offered = await api.get("likeliest", { rows: asked.join() });
      await groups.loadMembers(offered, asked);
      return { rows, offered };
    };
    if (!this.#offered) this.#likeliest.want(this.#turn, load);
    this.#draw();
  }

  #takeOffered(reply) {
    if (this.#offered || (reply && reply.rows !== this.#rows)) return;
    // Before there are clusters, the user's own groups are all that there is to offer.
    const offered = reply?.offered.length ? reply.offered : this.#session.groups.all().slice(0, OFFERED);
    const isRejected = ({ cluster }) => cluster === this.#rejected;
    this.#offered = offered.toSorted((one, other) => isRejected(one) - isRejected(other));
    this.#draw();
  }

  #draw(highlighted = this.#highlighted) {
    const [groups, text] = [this.#session.groups.all(), this.#text];
    const { matches, newName, comesFirst } = text ? searchGroups(groups, text) : {};
    const named = (group) => this.#session.groups.current(group, groups);
    this.#entries = text ? matches.slice(0, MOST_MATCHES) : (this.#offered ?? []).map(named);
    if (newName) this.#entries[comesFirst ? "unshift" : "push"]({ newName });
    this.#highlighted = Math.max(0, Math.min(highlighted, this.#entries.length - 1));
    this.#drawField(groups);
    this.element.dataset.ready = Boolean(this.#offered);
    // Replacing an option between the press and the release of a click would lose the click.
    const markers = this.#entries.map(({ cluster }) => markerNumber(cluster ?? -1, this.#session.layout?.version));
    const content = JSON.stringify([this.#entries, markers, this.#asked, !text, !this.#offered, this.#session.theme]);
    if (content !== this.#drawn) this.#drawOptions(text ? matches.length - MOST_MATCHES : 0);
    this.#drawn = content;
    this.#entries.forEach(({ cluster }, at) => {
      const isCurrent = this.#naming ? cluster === this.#naming.cluster : Boolean(text) && at === this.#highlighted;
      this.#list.children[at].ariaCurrent = isCurrent;
    });
  }

  #drawField(groups) {
    const others = groups.length > OFFERED ? `any of ${number(groups.length)} groups` : "a group";
    const adding = this.#session.saved.closed ? "" : ", or to add one";
    const start = oneKey.isOn ? `Press ${this.#hooks.key}` : "Type";
    this.#field.placeholder = this.#naming ? `A name for ${titleOf(this.#naming)}` : `${start} to find ${others}${adding}`;
    this.#keyChoice.refresh();
    this.#saveName.hidden = !this.#naming;
  }

  #drawOptions(unlisted) {
    const [{ items, groups }, asked] = [this.#session, this.#asked];
    const members = (this.#offered ?? []).map((group) => groups.membersToShow(group, asked).map((row) => items.get(row)));
    const columns = members.length ? tellingColumns(items.get(asked[0]), members) : [];
    const draw = (entry, at) => {
      const onChoose = () => this.#choose(entry);
      if (entry.newName) return newGroupOption(entry.newName, onChoose);
      const [key, onName] = [!this.#text && `${at + 1}`, () => this.#startNaming(entry)];
      return groupOption(this.#session, entry, { asked, columns, key, onChoose, onName });
    };
    const nothing = this.#offered ? "There is no group yet. Type a name for the first." : "Finding the likeliest groups…";
    const note = this.#entries.length ? unlisted > 0 && `${number(unlisted)} more match. Type on.` : nothing;
    fill(this.#head, tableHead(items.get(asked[0]), columns, asked.length === 1));
    fill(this.#list, this.#entries.map(draw), note && el("p.lw-nothing", {}, note));
    this.#list.scrollTop = 0;
  }

  #pressInField(event) {
    if (event.isComposing) return;
    if (event.key === "Escape") return this.#leaveField();
    if (!this.#text) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      this.#draw((this.#highlighted + step + this.#entries.length) % this.#entries.length);
      this.#list.children[this.#highlighted].scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && event.shiftKey) {
      event.preventDefault();
      this.#choose({ newName: this.#text });
    }
  }

  #choose({ newName, cluster, name, takes, members = [] }) {
    if (this.#naming && this.#naming.cluster === cluster && !this.#finishNaming()) return;
    const isCluster = typeof cluster === "number";
    // The members let the server find the group, should a refinement have ended this cluster.
    const group = isCluster ? { group: cluster, members: members.slice(0, MOST_WEIGHED), name: takes } : { group: newName ?? name };
    this.#hooks.onChoose({ rows: this.#rows, ...group });
  }

  #startNaming(group) {
    const listed = this.#session.groups.all().filter(({ hasRows }) => !hasRows);
    this.#naming = group;
    fill(this.#listedNames, listed.map(({ name }) => option(name)));
    this.#field.setAttribute("list", this.#listedNames.id);
    this.#field.value = group.suggested ?? "";
    this.#draw();
    this.focus();
    this.#field.select();
  }

  /** Returns false if the name cannot be had. */
  #finishNaming() {
    const name = tidy(this.#field.value);
    const hasIt = (group) => group.hasRows && group.name && sameName(group.name, name);
    if (this.#session.groups.all().some(hasIt)) {
      this.#hooks.onHint("Another group has that name. Choose that group, or merge the two in Groups.");
      return false;
    }
    if (name) this.#session.act("rename", { cluster: this.#naming.cluster, name });
    this.#leaveField();
    return true;
  }

  /** The next key is then a shortcut again. */
  #leaveField() {
    this.#naming = null;
    this.#field.value = "";
    this.#field.removeAttribute("list");
    this.#field.blur();
    if (this.#rows.length) this.#draw(0);
  }
}
