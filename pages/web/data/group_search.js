import { sameName, tidy } from "./groups.js";

/**
 * The groups that a typed text may mean, the best match first, and the `newName` that it would
 * found, unless a group has that name. That name `comesFirst` where the text only resembles a
 * suggested name, or Enter would throw away what was typed.
 *
 * A cluster that was found by its suggested name `takes` that name when it is chosen.
 */
export function searchGroups(groups, text) {
  const query = plain(text) || text.trim();
  const ranked = groups
    .map((group) => ({ group, rank: rankOf(group, text, query) }))
    .filter(({ rank }) => rank !== null)
    .sort((one, other) => one.rank - other.rank || (other.group.size ?? 0) - (one.group.size ?? 0));
  const isTaken = groups.some(({ name }) => name && sameName(name, text));
  const takes = ({ name, suggested }) => {
    if (name || !suggested || closeness(plain(suggested) || suggested, query) === Infinity) return undefined;
    return sameName(suggested, text) ? tidy(text) : suggested;
  };
  const matches = ranked.map(({ group }) => ({ ...group, takes: takes(group) }));
  const isMeant = ({ name, suggested }) =>
    name || query.startsWith("cluster") || suggested?.toLowerCase().startsWith(tidy(text).toLowerCase());
  return { matches, newName: isTaken ? null : tidy(text), comesFirst: !matches.slice(0, 1).some(isMeant) };
}

/** Lower is better, and null is no match. Among like matches, the user's own names come first. */
function rankOf({ cluster, name, suggested }, text, query) {
  if (name && sameName(name, text)) return -1;
  // A bare number is more likely a name, as for the digits, than a cluster's id.
  const numbered = query.startsWith("cluster") && `Cluster ${cluster}`;
  const titles = name ? [name] : [suggested, numbered].filter(Boolean);
  const best = Math.min(...titles.map((title) => closeness(plain(title) || title, query)));
  return best === Infinity ? null : 2 * best + (name ? 0 : 1);
}

function closeness(title, query) {
  const words = query.split(" ");
  if (title === query) return 0;
  if (title.startsWith(query)) return 1;
  if (words.every((word) => ` ${title}`.includes(` ${word}`))) return 2;
  return words.every((word) => title.includes(word)) ? 3 : Infinity;
}

/** Without case, accents and punctuation, so that "lost card" finds "Lost_Card". */
function plain(text) {
  const unaccented = text.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
  return tidy(unaccented.toLowerCase().replace(/\p{P}/gu, " "));
}
