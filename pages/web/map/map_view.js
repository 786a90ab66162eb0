import { Feed } from "../data/feed.js";
import { fetchColumn } from "../data/layout.js";
import { linksOf } from "../data/links.js";
import { flattened, Folds } from "../data/tree.js";
import { button, el } from "../dom.js";
import { colouringOf } from "./colouring.js";
import { HoverCard } from "./hover_card.js";
import { Lasso, rowsInside } from "./lasso.js";
import { Legend } from "./legend.js";
import { LinkKey } from "./link_key.js";
import { Overlay } from "./overlay.js";
import { Plot } from "./plot.js";
import { Pointer } from "./pointer.js";
import { isLarge, sampleOf } from "./sample.js";
import { Toolbar } from "./toolbar.js";
import { tracesOf } from "./traces.js";
import { Viewport } from "./viewport.js";

const REACH_PIXELS = 14;
const MOST_LINKS = 500;
const MOST_WANTED = 20_000;
const SAMPLED = "A sample of the rows. Zoom in for more. A lasso takes all that lie inside it.";
const RECOLOURED = "The colours show your latest answers. The points and scores follow once they are trained.";
const PARTIAL = "A draft, from a sample of the rows. You can answer already, while the rest are encoded.";
const STAND_IN = "This map is a rough stand-in. UMAP is being prepared, once for this install, and takes over in a minute or two.";
const CAPTIONS = {
  preview: "A first look at the data, before any clusters. You can link points already.",
  draft: "A draft, from each row's neighbours. You can answer already, and the trained version follows.",
  umap: "",
};

/** The map, with its legend and controls unless it is `plain`. `onPick(row)` hears of clicks. */
export class MapView {
  #session;
  #layout = null;
  #groups = [];
  #allLinks = null;
  #links = [];
  #colouring = { basis: [] };
  #traces = [];
  #pair = [];
  #hovered = null;
  /** All but the `found` rows are greyed out, and the `marked` ones get a ring. */
  #look = { colourBy: "cluster", focus: null, links: true, moved: false, found: null, marked: [] };
  /** The rows that a search or the legend leaves in colour. Null is all. */
  #within = null;
  #lasso = null;
  #isSampled = false;
  #folds;
  #parts;
  #signal;

  constructor(session, onPick, signal, { plain = false } = {}) {
    [this.#session, this.#signal, this.#look.links] = [session, signal, !plain];
    this.#folds = new Folds(session.identity, plain ? "overview" : "legend");
    const viewport = new Viewport(session.identity, plain ? "overview" : "view");
    const parts = (this.#parts = this.#build(viewport, onPick, signal));
    const layers = [parts.plot, parts.overlay, parts.hoverCard].map((part) => part.element);
    const area = el("div.lw-area", {}, layers, parts.caption, parts.held);
    this.element = el(
      plain ? "section.lw-map.lw-plain" : "section.lw-map.lw-card",
      { "aria-label": "Map" },
      parts.toolbar.element,
      parts.legend.element,
      area,
      parts.linkKey.element,
    );
    const start = () => session.layout && this.#takeLayout(); // once it has a size
    const resizes = new ResizeObserver(() => (this.#layout ? this.#drawPoints() : start()));
    resizes.observe(area);
    signal.addEventListener("abort", () => resizes.disconnect());
    session.on(["layout"], () => this.#takeLayout(), signal);
    session.on(["change"], () => this.#takeChange(), signal);
    session.on(["selection", "theme", "groups"], () => this.#drawPoints(), signal);
    session.columns().then((names) => parts.toolbar.showColumns(names), console.warn);
  }

  get aiming() {
    return this.#parts.pointer.aiming;
  }

  /** Marks up to two rows. */
  markPair(rows) {
    this.#pair = rows;
    this.#parts.overlay.redraw();
  }

  setLook(change) {
    Object.assign(this.#look, change);
    this.#drawPoints();
  }

  /** Rings a row, as the pointer does. */
  point(row) {
    this.#hovered = row;
    this.#parts.overlay.redraw();
  }

  addSwitch(words, key, onSwitch) {
    return this.#parts.toolbar.addSwitch(words, key, onSwitch);
  }

  /** Lets the user select rows. It takes only those in colour. */
  addLasso() {
    const { plot, overlay } = this.#parts;
    const onClose = (path, adds) => {
      if (!this.#layout) return;
      const inside = rowsInside(path, this.#layout, this.#projection(), plot.element);
      const rows = inside.filter((row) => this.#within?.has(row) ?? true);
      this.#session.selection[adds ? "add" : "replace"](rows);
    };
    this.#lasso = new Lasso(plot.element, { onDraw: () => overlay.redraw(), onClose }, this.#signal);
    return this.addSwitch("Lasso", "L", (on) => {
      this.#lasso.on = on;
      plot.element.classList.toggle("lw-lassoing", on);
    });
  }

  #build(viewport, onPick, signal) {
    const colouring = new Feed((colourBy) => colourBy && this.setLook({ colourBy, focus: null }));
    const overlay = new Overlay(() => this.#scene());
    const onRest = () => this.#layout && isLarge(this.#layout) && this.#drawPoints();
    const plot = new Plot(viewport, { onMove: () => overlay.redraw(), onRest });
    const gestures = { onPan: (...steps) => plot.pan(...steps), onZoom: (...how) => plot.zoom(...how) };
    const reframe = (change) => {
      if (this.#layout) change();
      this.#drawPoints();
    };
    const onHover = (place) => this.#hover(place);
    const onClick = (place) => {
      const row = this.#rowAt(place);
      if (row !== null) onPick(row);
    };
    const held = button(".lw-held", () => this.#session.showHeldLayout(), "New map ready: show it");
    held.hidden = true;
    return {
      viewport,
      overlay,
      plot,
      held,
      caption: el("p.lw-caption", {}, "Loading the map…"),
      pointer: new Pointer(plot.element, { onHover, onClick, ...gestures }, signal),
      hoverCard: new HoverCard(this.#session),
      legend: new Legend(this.#folds, (change) => this.setLook(change)),
      linkKey: new LinkKey(),
      toolbar: new Toolbar(this.#session, {
        onColourBy: (by) => colouring.want(by, () => by),
        onColumn: (name) => colouring.want([name], () => fetchColumn(this.#session.api, name)),
        onLinks: (links) => this.setLook({ links }),
        onZoom: (factor) => reframe(() => viewport.scale(factor)),
        onFit: () => reframe(() => viewport.showAll(this.#layout)),
      }),
    };
  }

  #takeLayout() {
    const { viewport, overlay } = this.#parts;
    const [before, layout] = [this.#layout, this.#session.layout];
    this.#layout = layout;
    viewport.take(layout);
    this.#hover(null);
    this.#drawPoints();
    if (before?.version && (before.version.number !== layout.version.number || before.isStandIn !== layout.isStandIn)) {
      overlay.animateFrom(before.stage === layout.stage ? before : layout);
    }
    Object.assign(this.element.dataset, { stage: layout.stage, version: layout.version?.number ?? 0 });
  }

  #takeChange() {
    this.#session.groups.wantPreviews();
    const { saved, recolouring } = this.#session;
    if (this.#layout && ![saved.tree, recolouring.applied()].every((part) => this.#colouring.basis.includes(part))) this.#drawPoints();
    else this.#drawLinks();
    if (this.#layout) this.#showStage();
  }

  #showStage() {
    const { isShown } = this.#session.recolouring;
    const words = (isShown && RECOLOURED) || (this.#layout.version?.isPartial && PARTIAL) || CAPTIONS[this.#layout.stage] || (this.#isSampled ? SAMPLED : "");
    const caption = [words, this.#layout.isStandIn && STAND_IN].filter(Boolean).join(" ");
    if (this.#parts.caption.textContent !== caption) this.#parts.caption.textContent = caption;
    this.element.toggleAttribute("data-stand-in", this.#layout.isStandIn);
    this.element.toggleAttribute("data-recoloured", isShown);
  }

  #drawPoints() {
    const layout = this.#layout;
    if (!layout) return;
    const { plot, overlay, legend, toolbar, viewport } = this.#parts;
    const [{ theme, selection }, { colourBy, found }] = [this.#session, this.#look];
    const basis = [this.#session.recolouring.applied(), colourBy, theme, this.#session.saved.tree, this.#folds.names, layout.version?.suggested];
    if (!basis.every((part, at) => part === this.#colouring.basis[at])) {
      this.#colouring = { basis, ...colouringOf(basis[0], colourBy, theme, this.#session.saved.outline, this.#folds.names) };
    }
    const colouring = this.#colouring;
    const focus = flattened(colouring.tree ?? []).find(({ key }) => key === this.#look.focus);
    this.#within = found && new Set(found);
    if (focus) this.#within = new Set(focus.groups.flatMap(({ rows }) => rows).filter((row) => this.#within?.has(row) ?? true));
    const isLit = ({ rows }) => !this.#within || rows.some((row) => this.#within.has(row));
    this.#groups = colouring.named.filter(isLit);
    toolbar.show(layout);
    this.#drawLinks();
    overlay.redraw();
    if (colouring.scale) legend.showScale(colouring.heading, colouring.scale);
    else legend.showGroups(colouring.heading, colouring.tree, focus?.key ?? null);
    const lit = this.#within ?? (selection.rows.size ? selection.rows : null);
    const wanted = [...this.#links.flatMap(({ a, b }) => [a, b]), ...(lit?.size < MOST_WANTED ? lit : [])];
    const sample = isLarge(layout) ? sampleOf(layout, colouring.named, viewport, wanted) : null;
    this.#traces = tracesOf(layout, colouring, lit, sample?.mask, theme);
    plot.draw(layout, this.#traces, theme);
    this.#isSampled = sample && !sample.isWhole;
    this.#showStage();
  }

  #drawLinks() {
    const { linkKey, overlay, held } = this.#parts;
    const links = linksOf(this.#session);
    held.hidden = !this.#session.heldLayout;
    linkKey.show(links, this.#session.theme);
    // Most polls change nothing, and an idle page should leave the processor to the worker.
    if (links === this.#allLinks) return;
    this.#allLinks = links;
    this.#links = links.slice(-MOST_LINKS);
    overlay.redraw();
  }

  #scene() {
    if (!this.#layout) return null;
    return {
      layout: this.#layout,
      project: this.#projection(),
      theme: this.#session.theme,
      marked: [...this.#look.marked, ...(this.#within ? this.#session.selection.rows : [])],
      lasso: this.#lasso?.path ?? [],
      groups: this.#groups,
      links: this.#look.links ? this.#links : [],
      showMoved: this.#look.moved,
      pair: this.#pair,
      hovered: this.#hovered,
    };
  }

  #projection() {
    const { clientWidth, clientHeight } = this.#parts.plot.element;
    return this.#parts.viewport.projection(clientWidth, clientHeight);
  }

  #rowAt([pointerX, pointerY]) {
    if (!this.#layout) return null;
    const [project, { x, y }] = [this.#projection(), this.#layout];
    const [[left, top], [right, bottom]] = [project(0, 0), project(1, 1)];
    let [nearest, least] = [null, REACH_PIXELS ** 2];
    for (const { rows } of this.#traces) {
      for (const row of rows) {
        const across = left + (right - left) * x[row] - pointerX;
        const down = top + (bottom - top) * y[row] - pointerY;
        const distance = across * across + down * down;
        if (distance < least) [nearest, least] = [row, distance];
      }
    }
    return nearest;
  }

  #hover(place) {
    const { hoverCard, overlay, plot } = this.#parts;
    const row = place && this.#rowAt(place);
    if (row === this.#hovered) return;
    this.#hovered = row;
    plot.element.classList.toggle("lw-over-point", row !== null);
    if (row === null) hoverCard.hide();
    else hoverCard.show(row, place, this.#look.colourBy);
    overlay.redraw();
  }
}
