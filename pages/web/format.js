export const number = (value) => value.toLocaleString("en");

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

const MOMENT = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });

export const moment = (milliseconds) => MOMENT.format(milliseconds);
