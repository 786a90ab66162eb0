export const floats = (base64) => new Float32Array(bytesOf(base64).buffer);

export const ints = (base64) => new Int32Array(bytesOf(base64).buffer);

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
