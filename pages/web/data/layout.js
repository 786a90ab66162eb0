import { floats, ints } from "./wire.js";

/** The map to draw: a version's clusters and scores or, before the first, a preview. */
export async function fetchLayout(api) {
  const { x, y, truth, version, ...rest } = await api.get("layout");
  return {
    ...rest,
    x: floats(x),
    y: floats(y),
    truth: truth && { names: truth.names, codes: ints(truth.codes) },
    version: version && {
      ...version,
      labels: ints(version.labels),
      confidence: floats(version.confidence),
      moved: ints(version.moved),
    },
  };
}

export async function fetchColumn(api, name) {
  const { values, codes, ...rest } = await api.get("column", { name });
  return { ...rest, name, values: values && floats(values), codes: codes && ints(codes) };
}

export const nameOf = (cluster, version) =>
  cluster < 0 ? (version?.isPartial ? "Not encoded yet" : "Set aside") : (version?.names[cluster] ?? version?.suggested?.get(cluster) ?? `Cluster ${cluster}`);

export function rowsIn({ labels }, clusters) {
  const wanted = new Set(clusters);
  return [...labels.keys()].filter((row) => wanted.has(labels[row]));
}
