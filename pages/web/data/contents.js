const known = new WeakMap();

/** What the project's data has: `{ genes, fileMap, texts }`. Other data reloads the page. */
export async function contentsOf(session) {
  if (!known.has(session)) known.set(session, await session.api.get("contents"));
  return known.get(session);
}
