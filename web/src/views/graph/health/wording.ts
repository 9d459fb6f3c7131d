import type { Allowance } from "../../../api/debug";
import { FlawBit } from "../../../api/stepGraph";

/** By soundness. */
export const SOUNDNESSES = [
  { name: "not measured", meaning: "Its values were not looked at." },
  { name: "finite", meaning: "All its values are finite." },
  { name: "allowed", meaning: "It has Inf or NaN, and the allowance says that those are meant." },
  { name: "inherited", meaning: "It has Inf or NaN, as one of its inputs has." },
  { name: "origin", meaning: "It made Inf or NaN, though none of its inputs is known to be at fault." },
];

export function describeFlaws(flaws: number): string {
  const hasNegative = (flaws & FlawBit.negativeInfinity) !== 0;
  const hasPositive = (flaws & FlawBit.positiveInfinity) !== 0;
  const infinity = hasNegative ? (hasPositive ? "±Inf" : "−Inf") : hasPositive && "+Inf";
  return [flaws & FlawBit.nan && "NaN", infinity].filter(Boolean).join(", ") || "Inf or NaN";
}

/** As "−Inf origin" or "finite". */
export function describeSoundness(soundness: number, flaws: number): string {
  const { name } = SOUNDNESSES[soundness];
  return flaws === 0 ? name : `${describeFlaws(flaws)} ${name}`;
}

/** Empty if nothing is allowed. */
export function describeAllowance({ ops, negative_infinity }: Allowance): string {
  return [ops && `ops that match ${ops}`, negative_infinity && "−Inf"].filter(Boolean).join(", and ");
}
