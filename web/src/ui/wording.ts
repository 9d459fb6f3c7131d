// Wording that several views share.

import { formatCount } from "./format";

const QUOTED = /(`[^`]*`|"[^"]*")/;
const WHOLE = String.raw`\d+(?![\w-]|[.,]\d)`;
const COUNTED =
  "buckets|bytes|cells|collectives|deviations|events|executions|faces|files|lines|more|names|nodes|ops|other|" +
  "points|records|rows|runs|samples|slices|steps|tags|tensors|values";
const PLACES = new RegExp(`(?:^|[ (])(?:[Ss]teps?|byte|offset) -?${WHOLE}(?:(?:,| to| and) ${WHOLE})*`, "g");
const COUNTS = new RegExp(String.raw`(?:^|[ (])\d+(?= (?:${COUNTED})\b)`, "g");

/**
 * Writes the steps and counts in one of the server's sentences as the page writes its own. The server leaves
 * them plain, since the terminal prints the same sentences. Values, ports and what is quoted stay as they are.
 */
export function groupDigits(sentence: string): string {
  const group = (numbers: string) => numbers.replace(/\d+/g, (digits) => formatCount(digits));
  return sentence
    .split(QUOTED)
    .map((part, index) => (index % 2 === 0 ? part.replace(PLACES, group).replace(COUNTS, group) : part))
    .join("");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A mean over steps need not be whole. */
export function formatTimes(count: number): string {
  const [whole, fraction] = String(Number(count.toFixed(2))).split(".");
  return formatCount(whole) + (fraction ? `.${fraction}` : "");
}

/** "/job:ps/replica:0/task:1/device:CPU:0" as "ps/1 CPU:0". What goes without saying is left out. */
export function shortDevice(name: string): string {
  const part = (key: string) => new RegExp(`/${key}:([^/]*)`).exec(name)?.[1];
  const [job, replica, task] = [part("job"), part("replica"), part("task")];
  const device = name.replace(/\/(job|replica|task):[^/]*/g, "").replace(/^\/(device:)?/, "");
  if (job === "localhost" && device) return device;
  const place = [job ?? (task && "task"), replica === "0" ? "" : replica && `r${replica}`, task];
  return [place.filter(Boolean).join("/"), device].filter(Boolean).join(" ") || name;
}
