import { contentsOf } from "../data/contents.js";
import { button, el, fill, keycap, option } from "../dom.js";
import { GenePicker } from "../widgets/gene_picker.js";
import { downloadLink } from "./download.js";

const COLOURINGS = { cluster: "Cluster", confidence: "Confidence", truth: "True label" };
const FILE_MAP = "Use the X_umap that came with the cells as this project's map, here and in exports";

/** The map's own controls. */
export class Toolbar {
  #colourBy;
  #fixed;
  #columns = el("optgroup", { label: "Columns", hidden: "" });
  #download;
  #fileMap = el("input", { type: "checkbox" });
  #tools = el("div.lw-segments", { hidden: "" });

  constructor(session, { onColourBy, onColumn, onLinks, onZoom, onFit }) {
    this.#download = downloadLink(session);
    this.#fixed = Object.entries(COLOURINGS).map(([name, words]) => option(name, words));
    const [gene, picker] = [el("option", { value: "gene", hidden: "" }, "A gene…"), new GenePicker(session, onColumn)];
    const onchange = ({ target }) => {
      const isColumn = target.selectedOptions[0].parentElement === this.#columns;
      picker.open = gene.selected;
      if (!gene.selected) (isColumn ? onColumn : onColourBy)(target.value);
    };
    this.#colourBy = el("select", { "aria-label": "Colour by", onchange }, this.#fixed, gene, this.#columns);
    const fileMap = el("label.lw-file-map", { hidden: "", title: FILE_MAP }, this.#fileMap, "File's UMAP");
    this.#fileMap.addEventListener("click", (event) => {
      event.preventDefault(); // it is ticked once the map has come
      session.act("file-map", { wanted: session.layout.stage !== "file" });
    });
    contentsOf(session).then((contents) => {
      gene.hidden = !contents.genes;
      fileMap.hidden = !contents.fileMap;
    }, console.warn);
    const links = el("input", {
      type: "checkbox",
      checked: "",
      onchange: () => onLinks(links.checked),
    });
    const tool = (title, text, onclick) =>
      el("button", { type: "button", title, "aria-label": title, "data-repeats": "", onclick }, text);
    this.element = el(
      "div.lw-toolbar",
      {},
      this.#tools,
      el("label.lw-colour-by", {}, "Colour", this.#colourBy),
      picker.element,
      el("label", {}, links, "Links"),
      fileMap,
      el("span.lw-download", {}, this.#download),
      el(
        "div.lw-segments",
        {},
        tool("Zoom out", "−", () => onZoom(1 / 1.6)),
        tool("Zoom in", "+", () => onZoom(1.6)),
        tool("Show the whole map", "Fit", onFit),
      ),
    );
  }

  /** Adds a switch, and returns the function that flips it, or sets it if given a value. */
  addSwitch(words, key, onSwitch) {
    const flip = (on = node.ariaPressed !== "true") => {
      node.ariaPressed = on;
      onSwitch(on);
    };
    const node = button("", () => flip(), words, keycap(key));
    node.ariaPressed = false;
    this.#tools.hidden = false;
    this.#tools.append(node);
    return flip;
  }

  showColumns(names) {
    fill(this.#columns, names.map((name) => option(name, name)));
    this.#columns.hidden = !names.length;
  }

  show(layout) {
    this.#download.hidden = !layout.version?.number;
    this.#fileMap.disabled = !layout.version;
    this.#fileMap.checked = layout.stage === "file";
    for (const node of this.#fixed) {
      node.hidden = node.value === "truth" && !layout.truth;
      node.disabled = node.hidden || (node.value === "confidence" && !layout.version);
    }
  }
}
