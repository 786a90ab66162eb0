// .ci/run copies this beside its packages, and runs ESLint from the checkout's root.
import { readFileSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";

// These files are older than ESLint here, and are left as they are. The list only ever shrinks.
const before = readFileSync(".ci/before-eslint.txt", "utf8").trim().split("\n");

export default [
  { ignores: [...before, "build/", ".venv/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
  },
];
