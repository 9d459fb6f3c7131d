import { useState } from "react";

interface Props {
  label: string;
  value: number;
  min: number;
  max: number;
  disabled?: boolean;
  onChange(value: number): void;
}

/** Text that is out of range stays while it is being typed, since "1" comes before "12". */
export function WholeNumberInput({ label, value, min, max, disabled, onChange }: Props) {
  const [draft, setDraft] = useState<string | null>(null);

  function edit(text: string) {
    const isGood = /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max;
    setDraft(isGood ? null : text);
    if (isGood) onChange(Number(text));
  }

  return (
    <input
      type="number"
      aria-label={label}
      aria-invalid={draft !== null}
      disabled={disabled}
      min={min}
      max={max}
      value={draft ?? value}
      onChange={(event) => edit(event.target.value)}
      onBlur={() => setDraft(null)}
    />
  );
}
