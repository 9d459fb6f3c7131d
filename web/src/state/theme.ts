import { create } from "zustand";
import type { Theme } from "./palette";
import { useSettings } from "./settings";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function currentTheme(): Theme {
  return (useSettings.getState().darkMode ?? systemIsDark.matches) ? "dark" : "light";
}

export const useTheme = create<Theme>(currentTheme);

function applyTheme(): void {
  const theme = currentTheme();
  document.documentElement.dataset.theme = theme;
  useTheme.setState(theme, true);
}

applyTheme();
useSettings.subscribe(applyTheme);
systemIsDark.addEventListener("change", applyTheme);

/** Toggling back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const dark = currentTheme() === "light";
  useSettings.setState({ darkMode: dark === systemIsDark.matches ? null : dark });
}
