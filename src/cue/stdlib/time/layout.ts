/** Layouts show how the reference time, `Mon Jan 2 15:04:05 MST 2006`, would be written. */
import { dateOf, dayOfYear, type Moment, MONTHS, WEEKDAYS } from "./calendar.ts";

const ELEMENT =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|__2|_2(?!006)|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d))/;

/** Literal text at the even indexes, and elements between. */
export function splitLayout(layout: string): string[] {
  return layout.split(ELEMENT);
}

function pad(value: number, width: number, filler = "0"): string {
  return (value < 0 ? "-" : "") + String(Math.abs(value)).padStart(width, filler);
}

function formatOffset(element: string, seconds: number): string {
  if (seconds === 0 && element.startsWith("Z")) return "Z";
  const size = Math.abs(seconds);
  const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
  return (seconds < 0 ? "-" : "+") + element.slice(1).replace(/\d\d/g, () => pad(parts.shift() ?? 0, 2));
}

function formatFraction(element: string, nanosecond: number): string {
  const all = pad(nanosecond, 9).slice(0, element.length - 1);
  const digits = element.endsWith("9") ? all.replace(/0+$/, "") : all;
  return digits && element.charAt(0) + digits;
}

function formatElement(element: string, moment: Moment): string {
  const { year, month, day, hour, minute, second, offsetSeconds } = moment;
  switch (element) {
    case "January":
    case "Jan":
      return MONTHS[month - 1]?.slice(0, element === "Jan" ? 3 : undefined) ?? "";
    case "Monday":
    case "Mon":
      return (
        WEEKDAYS[dateOf(year, month, day).getUTCDay()]?.slice(0, element === "Mon" ? 3 : undefined) ?? ""
      );
    case "2006":
      return pad(year, 4);
    case "06":
      return pad(year % 100, 2);
    case "1":
    case "01":
      return pad(month, element.length);
    case "2":
    case "02":
      return pad(day, element.length);
    case "_2":
      return pad(day, 2, " ");
    case "002":
    case "__2":
      return pad(dayOfYear(moment), 3, element === "002" ? "0" : " ");
    case "15":
      return pad(hour, 2);
    case "3":
    case "03":
      return pad(hour % 12 || 12, element.length);
    case "4":
    case "04":
      return pad(minute, element.length);
    case "5":
    case "05":
      return pad(second, element.length);
    case "PM":
      return hour < 12 ? "AM" : "PM";
    case "pm":
      return hour < 12 ? "am" : "pm";
    case "MST":
      return offsetSeconds === 0 ? "UTC" : formatOffset("-0700", offsetSeconds);
    default:
      return /^[.,]/.test(element)
        ? formatFraction(element, moment.nanosecond)
        : formatOffset(element, offsetSeconds);
  }
}

export function formatTime(layout: string, moment: Moment): string {
  return splitLayout(layout)
    .map((part, index) => (index % 2 === 0 ? part : formatElement(part, moment)))
    .join("");
}
