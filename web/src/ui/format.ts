/** Groups digits by hand: the first use of Intl costs tens of milliseconds, before the first chart. */
export function formatCount(count: number | bigint | string): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  const scaled = bytes / 1000 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 10 ? 1 : 0)} ${units[power]}`;
}

/** The shortest text that reads back as the same double. */
export function formatExact(value: number): string {
  if (value === Infinity) return "+Inf";
  if (value === -Infinity) return "-Inf";
  return Object.is(value, -0) ? "-0" : String(value);
}

export function formatRounded(value: number, digits = 4): string {
  if (!Number.isFinite(value) || value === 0) return formatExact(value);
  const size = Math.abs(value);
  if (size >= 1e6 || size < 1e-3) return value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
  return size >= 10 ** digits ? value.toFixed(0) : String(Number(value.toPrecision(digits)));
}

/** As "1h 5m" or "2.5s". Parts that are zero are left out. */
export function formatDuration(seconds: number, decimals = 0): string {
  const rounded = Number(Math.abs(seconds).toFixed(decimals));
  const parts: [number, string][] = [
    [Math.floor(rounded / 86400), "d"],
    [Math.floor(rounded / 3600) % 24, "h"],
    [Math.floor(rounded / 60) % 60, "m"],
    [Number((rounded % 60).toFixed(decimals)), "s"],
  ];
  const text = parts.flatMap(([amount, unit]) => (amount > 0 ? amount + unit : [])).join(" ");
  if (text === "") return "0s";
  return seconds < 0 ? `-${text}` : text;
}

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** The pieces of a local time, or null for one that no calendar holds. */
export function localTime(unixSeconds: number, decimals = 0) {
  const [whole, fraction] = (unixSeconds - Math.floor(unixSeconds)).toFixed(decimals).split(".");
  const date = new Date((Math.floor(unixSeconds) + Number(whole)) * 1000);
  if (Number.isNaN(date.getTime())) return null;
  const twoDigits = (part: number) => String(part).padStart(2, "0");
  const minute = `${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
  return {
    year: date.getFullYear(),
    day: `${MONTHS[date.getMonth()]} ${date.getDate()}`,
    minute,
    second: `${minute}:${twoDigits(date.getSeconds())}${fraction ? `.${fraction}` : ""}`,
  };
}

export function formatWallTime(unixSeconds: number): string {
  const time = localTime(unixSeconds);
  return time ? `${time.day} ${time.second}` : formatExact(unixSeconds);
}

export function formatShape(shape: readonly number[]): string {
  return shape.length === 0 ? "scalar" : shape.map((size) => (size < 0 ? "?" : size)).join("×");
}

/** Never rounds to none or to all. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${Number((100 * share).toFixed(1))}%`;
}

/** The shortest text that reads back as the same float32. */
export function formatSingle(value: number): string {
  if (!Number.isFinite(value) || Number.isSafeInteger(value)) return formatExact(value);
  for (let digits = 1; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value || short === value) return String(short);
  }
}
