// Converts the UTC times that the server renders to the browser's time zone.

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";

const padNumber = (number) => String(number).padStart(2, "0");

/** Returns `date` as "2027-01-06 13:30:05.250" in the browser's time zone. */
export function formatLocalDateTime(date) {
  return new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 23).replace("T", " ");
}

/** Returns "UTC" or, for example, "UTC+05:30". Unlike a zone's abbreviation, it is unambiguous. */
function formatOffset(date) {
  const offsetMinutes = -Math.round(date.getTimezoneOffset());
  if (offsetMinutes === 0) return "UTC";
  const absoluteMinutes = Math.abs(offsetMinutes);
  return `UTC${offsetMinutes < 0 ? "-" : "+"}${padNumber(Math.floor(absoluteMinutes / 60))}:${padNumber(absoluteMinutes % 60)}`;
}

/** Returns `date` as "2027-01-06 13:30:05 UTC+01:00". */
export function formatLocalTime(date) {
  return `${formatLocalDateTime(date).slice(0, 19)} ${formatOffset(date)}`;
}

/** Replaces an absolute time in `text` with `date`, and keeps its precision and its zone label, if any. */
function localizeText(text, date) {
  return text.replace(
    /(\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d(?:\.\d{3})?)?)( UTC(?:[+-]\d\d:\d\d)?)?/,
    (_, dateTime, zoneLabel) => formatLocalDateTime(date).slice(0, dateTime.length) + (zoneLabel ? ` ${formatOffset(date)}` : ""),
  );
}

/** Converts the text and the title of each <time> under `root`, and fills in each zone name. Idempotent. */
export function localizeTimes(root) {
  for (const element of root.querySelectorAll("time[datetime]")) {
    const date = new Date(element.dateTime);
    if (Number.isNaN(date.getTime())) continue;
    const text = localizeText(element.textContent, date);
    if (text !== element.textContent) element.textContent = text;
    if (element.title) element.title = localizeText(element.title, date);
  }
  for (const element of root.querySelectorAll("[data-time-zone]")) element.textContent = timeZone;
}
