import { Stored } from "../data/stored.js";
import { el } from "../dom.js";
import { field, openRequest } from "./assistant_dialog.js";

const ABOUT = "Any server that speaks OpenAI's chat protocol will do, such as Ollama, llama.cpp, vLLM or a hosted service.";
const OF_THE_KEY = "The key stays in the app's memory until the app stops. It is written nowhere, and goes only to this address.";
const lastModel = new Stored("browser", "assistant", { lasting: true });

/** Asks where the language model is. `connect({ url, model, key })` tells the server. */
export function askToConnect(parent, present, connect) {
  const last = present ?? lastModel.read() ?? { url: "", name: "" };
  const typed = { required: "", spellcheck: "false", autocomplete: "off" };
  const url = el("input", { ...typed, value: last.url, placeholder: "http://localhost:11434/v1" });
  const model = el("input", { ...typed, value: last.name });
  const key = el("input", { type: "password", autocomplete: "off" });
  const fields = [el("p", {}, ABOUT), field("Address", url), field("Model", model), field("Key, if it needs one", key), el("small", {}, OF_THE_KEY)];
  openRequest(parent, { heading: "Choose a model", confirm: "Use this model" }, fields, async () => {
    await connect({ url: url.value, model: model.value, key: key.value });
    lastModel.write({ url: url.value, name: model.value });
  });
}
