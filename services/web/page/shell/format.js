/** Formats figures and names for display. Sizes and ages match those of protocol/units.py. */

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const MONTH = 30 * DAY;
export const YEAR = 365 * DAY;

/** @type {[floor: number, length: number, unit: string][]} */
const AGE_UNITS = [
  [2 * YEAR, YEAR, "y"],
  [2 * MONTH, MONTH, "mo"],
  [DAY, DAY, "d"],
  [HOUR, HOUR, "h"],
  [MINUTE, MINUTE, "min"],
];

/**
 * Formats bytes in binary units, such as "1.50 GiB".
 * @param {number} bytes
 */
export function formatSize(bytes) {
  let value = bytes;
  let power = 0;
  while (Math.abs(value) >= 1024 && power < 6) {
    value /= 1024;
    power += 1;
  }
  if (power === 0) {
    return `${bytes} B`;
  }
  const decimals = Math.abs(value) < 9.995 ? 2 : Math.abs(value) < 99.95 ? 1 : 0;
  return `${value.toFixed(decimals)} ${"KMGTPE"[power - 1]}iB`;
}

/**
 * Formats the size of a folder or a tile, saying so if part of it is unread.
 * @param {{bytes: number, lower_bound?: boolean}} measured
 * @param {string} [atLeast] a shorter sign, where there is little room
 */
export function formatMeasured({ bytes, lower_bound: isLowerBound }, atLeast = "At least") {
  return isLowerBound ? `${atLeast} ${formatSize(bytes)}` : formatSize(bytes);
}

/** @param {number} bytes a change, which is shown with its sign */
export function formatSignedSize(bytes) {
  return `${bytes > 0 ? "+" : ""}${formatSize(bytes)}`;
}

/** @param {number} time in seconds since the epoch */
export function secondsSince(time) {
  return Math.max(0, Date.now() / 1000 - time);
}

/**
 * Formats the time since a moment, such as "3d".
 * @param {number} time in seconds since the epoch, or 0 if unknown
 */
export function formatAge(time) {
  if (!time) {
    return "unknown";
  }
  const seconds = secondsSince(time);
  const [, length, unit] = AGE_UNITS.find(([floor]) => seconds >= floor) ?? [0, 1, "s"];
  return `${Math.floor(seconds / length)}${unit}`;
}

/**
 * Formats a moment as a local date and time. The first call is slow, so keep it off the way to the first chart.
 * @param {number} time in seconds since the epoch
 */
export function formatTime(time) {
  return new Date(time * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

/**
 * Adds thousands separators. It avoids `toLocaleString`, whose first call takes longer than a whole chart.
 * @param {number} count
 */
export function formatCount(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * Formats a count with its noun, such as "1 file" or "2,048 files".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.5 ? "<1%" : `${Math.round(percent)}%`;
}

/**
 * Replaces the characters of a name that could hide or reorder the text around it.
 * @param {string} name
 */
export function legible(name) {
  return name.replace(/[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/gu, "\ufffd");
}
