import { button, keycap } from "../dom.js";

/** Undo and Redo, as `nodes` and as `keys`. */
export function undoButtons(session, signal) {
  const [undo, redo] = ["undo", "redo"].map((type) => () => session.act(type));
  const nodes = [
    button(".lw-answer", undo, "Undo", keycap("Z")),
    button(".lw-answer", redo, "Redo", keycap("Y")),
  ];
  const enable = () => {
    const unknown = session.actions.waiting.length > 0;
    nodes[0].disabled = !unknown && !session.state?.lastDone;
    nodes[1].disabled = !unknown && !session.state?.canRedo;
  };
  session.on(["change"], enable, signal);
  enable();
  return { nodes, keys: { Z: undo, Y: redo } };
}
