import { el } from "../dom.js";
import { markerOf } from "../map/palette.js";

/** Shares, as lines over the number of answers. */
export class Curve {
  #plot = el("div.lw-curve-plot");
  #draw = () => {};

  constructor(heading, signal) {
    this.element = el("section.lw-curve.lw-card", { hidden: "" }, el("h3", {}, heading), el("div", {}, this.#plot));
    const resizes = new ResizeObserver(() => this.#draw());
    resizes.observe(this.element);
    signal.addEventListener("abort", () => resizes.disconnect());
  }

  /** `lines` has a list of shares under each name, one for each of `answers`. */
  show(answers, lines, theme) {
    this.element.hidden = !answers.length;
    const traces = Object.entries(lines).map(([name, y], at) => ({
      name,
      x: answers,
      y,
      mode: "lines+markers",
      line: { color: markerOf(6 * at, theme).colour },
      hovertemplate: "%{y:.1%} at %{x} answers",
    }));
    const axis = { gridcolor: "#8883", zeroline: false, fixedrange: true };
    this.#draw = async () => {
      await import("/plotly/plotly.min.js");
      const { clientWidth: width, clientHeight: height } = this.#plot;
      const layout = {
        width,
        height,
        xaxis: { ...axis, title: { text: "Answers", standoff: 4 }, rangemode: "tozero" },
        yaxis: { ...axis, tickformat: ".1~%" },
        margin: { l: 48, r: 8, t: 6, b: 38 },
        font: { color: getComputedStyle(this.element).color, family: "Source Sans, sans-serif" },
        paper_bgcolor: "rgba(0,0,0,0)",
        plot_bgcolor: "rgba(0,0,0,0)",
      };
      if (width && height) window.Plotly.react(this.#plot, traces, layout, { displayModeBar: false });
    };
    this.#draw();
  }
}
