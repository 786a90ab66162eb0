import { Stored } from "./stored.js";

const stored = new Stored("browser", "one-key", { lasting: true });
const root = document.documentElement;

/**
 * Whether a character in Review or a chooser is a shortcut, or the start of a name. One key cannot
 * be both, so the person chooses, for all their projects. The styles read it from the page's root.
 */
export const oneKey = {
  get isOn() {
    return root.hasAttribute("data-one-key");
  },

  set isOn(isOn) {
    root.toggleAttribute("data-one-key", isOn);
    stored.write(isOn);
  },
};

root.toggleAttribute("data-one-key", stored.read() === true);
