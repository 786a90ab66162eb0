export const number = (value) => value.toLocaleString("en");

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

/** With a decimal only where it has one, as a share that the user typed. */
export const exactPercent = (share) => `${Number((100 * share).toFixed(2))}%`;

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

const MOMENT = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });

export const moment = (milliseconds) => MOMENT.format(milliseconds);
