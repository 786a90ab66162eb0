import { button, keycap } from "../dom.js";

/** Undo and Redo, as `nodes` and as `keys`. `onHint(text)` gets the reason why a key did nothing. */
export function undoButtons(session, signal, onHint) {
  const step = (type, at) => () => (nodes[at].disabled ? onHint(`There is nothing to ${type}.`) : session.act(type));
  const [undo, redo] = ["undo", "redo"].map(step);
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
