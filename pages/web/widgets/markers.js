import { el } from "../dom.js";

/** The genes that mark a cluster, against all other cells or those of `other`. Empty without genes. */
export function markerTable(session, cluster, other = null) {
  return el("div.lw-markers", { "data-cluster": cluster, "data-other": other ?? "", "data-project": session.project });
}
