/** The kinds of answer, in the order of their buttons. */
export const KINDS = {
  must: { words: "Same group", term: "must-link", key: "S", sign: "=", together: true },
  cannot: { words: "Different groups", term: "cannot-link", key: "D", sign: "≠" },
  should: {
    words: "Probably the same",
    term: "should-link",
    key: "A",
    sign: "≈",
    together: true,
    soft: true,
  },
  "should-not": {
    words: "Probably different",
    term: "should-not-link",
    key: "F",
    sign: "≉",
    soft: true,
  },
  unsure: { words: "Unsure", term: "not asked again", key: "U", sign: "?" },
};
