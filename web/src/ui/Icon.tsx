import type { ButtonHTMLAttributes } from "react";

/** Strokes on a grid of 16 by 16. */
const PATHS = {
  cards: "M2.5 2.5h4.5v4.5h-4.5zM9 2.5h4.5v4.5H9zM2.5 9h4.5v4.5h-4.5zM9 9h4.5v4.5H9z",
  chevron: "M4 6l4 4 4-4",
  close: "M4 4l8 8M12 4l-8 8",
  collapse: "M5 2.5l3 3 3-3M5 13.5l3-3 3 3M3 8h10",
  download: "M8 2.5v8M4.5 7l3.5 3.5L11.5 7M3 13.5h10",
  expand: "M5 5.5l3-3 3 3M5 10.5l3 3 3-3M3 8h10",
  fullScreen: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  help: "M5.5 5.5a2.5 2.5 0 1 1 3.7 2.2C8.4 8.2 8 8.7 8 9.8M8 12.7v.1",
  minus: "M3.5 8h9",
  moon: "M13.5 9.5a5.7 5.7 0 1 1-7-7 4.6 4.6 0 0 0 7 7z",
  next: "M6 4l4 4-4 4",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  pin: "M6 2.5h4V7l2 3H4l2-3zM8 10v4M5 2.5h6",
  play: "M5 3l8 5-8 5z",
  plus: "M3.5 8h9M8 3.5v9",
  previous: "M10 4L6 8l4 4",
  record: "M4 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0",
  reset: "M3 7.5a5 5 0 1 1 1.5 4M2.5 3.5v4h4",
  sidebar: "M2 3h12v10H2zM6 3v10",
  step: "M3.5 3.5l6.5 4.5-6.5 4.5zM12.5 3.5v9",
  sun: "M5.5 8a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0M8 1.5V3M8 13v1.5M1.5 8H3M13 8h1.5M3.4 3.4l1 1M11.6 11.6l1 1M3.4 12.6l1-1M11.6 4.4l1-1",
  warning: "M8 2.5l6 11H2zM8 6.5v3M8 11.5v.1",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  icon: IconName;
  label: string;
}

export function IconButton({ icon, label, ...attributes }: IconButtonProps) {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...attributes}>
      <Icon name={icon} />
    </button>
  );
}
