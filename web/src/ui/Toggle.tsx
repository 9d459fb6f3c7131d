import type { ReactNode } from "react";

interface Props {
  pressed: boolean;
  onChange(pressed: boolean): void;
  /** Explains the toggle on hover. */
  hint: string;
  /** Names it, where its text does not. */
  label?: string;
  children: ReactNode;
}

export function Toggle({ pressed, onChange, hint, label, children }: Props) {
  return (
    <button
      type="button"
      aria-pressed={pressed}
      aria-label={label}
      title={hint}
      onClick={() => onChange(!pressed)}
    >
      {children}
    </button>
  );
}
