/** The map to draw: a version's clusters and scores or, before the first, a preview. */
export async function fetchLayout(api) {
  const { x, y, truth, version, ...rest } = await api.get("layout");
  return {
    ...rest,
    x: decode(x, Float32Array),
    y: decode(y, Float32Array),
    truth: truth && { names: truth.names, codes: decode(truth.codes, Int32Array) },
    version: version && {
      ...version,
      labels: decode(version.labels, Int32Array),
      confidence: decode(version.confidence, Float32Array),
      moved: decode(version.moved, Int32Array),
    },
  };
}

function decode(base64, ArrayType) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new ArrayType(bytes.buffer);
}
