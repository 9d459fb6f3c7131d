import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, type FrameLocator, type Locator, type Page } from "@playwright/test";

const ROOT = path.join(import.meta.dirname, "../../..");

export const DEBUG_HASH = "#view=debugger_v2";

export function writeDump(kind: "model" | "long" | "run0" | "run1", folder: string): void {
  execFileSync(
    path.join(ROOT, "build/tools/bin/python"),
    [path.join(import.meta.dirname, "sample_dumps.py"), kind, folder],
    { env: { ...process.env, PYTHONPATH: path.join(ROOT, "tests/e2e") } },
  );
}

/** The Debug view, as a user sees and handles it. */
export class DebugPage {
  readonly activity: Locator;
  readonly breakpoints: Locator;
  readonly cause: Locator;
  readonly list: Locator;
  readonly details: Locator;
  readonly chosen: Locator;
  readonly values: Locator;
  readonly readout: Locator;
  readonly source: Locator;

  constructor(private readonly root: Page | FrameLocator) {
    const region = (name: string) => root.getByRole("region", { name, exact: true });
    this.activity = root.locator("[data-activity]");
    this.breakpoints = region("Breakpoints");
    this.cause = region("Root cause");
    this.list = root.getByRole("grid", { name: "Tensors" });
    this.details = region("Details");
    this.chosen = this.details.getByRole("heading", { level: 2 });
    this.values = region("Values");
    this.readout = this.values.locator("[data-readout]");
    this.source = region("Source");
  }

  button(name: string): Locator {
    return this.root.getByRole("button", { name, exact: true });
  }

  field(label: string): Locator {
    return this.root.getByLabel(label, { exact: true });
  }

  job(run: string): Locator {
    return this.root.locator(`[data-job^="${run}/"]`);
  }

  row(name: string): Locator {
    return this.list.locator(`[data-name=${JSON.stringify(name)}]`);
  }

  async pick(name: string): Promise<void> {
    await this.row(name).click();
    await expect(this.chosen).toHaveText(name);
  }

  async submit(label: string, text: string | number): Promise<void> {
    const form = this.root.locator("form", { has: this.root.getByLabel(label, { exact: true }) });
    await this.field(label).fill(String(text));
    await form.locator("[type=submit]").click();
  }

  /** Waits until the job is paused and its step is on show, and gives that step. */
  async paused(step?: number): Promise<number> {
    await expect(this.activity).toHaveText(
      new RegExp(`^Paused at step ${step?.toLocaleString("en") ?? ".*"}$`),
    );
    const shown = Number((await this.activity.innerText()).replace(/\D/g, ""));
    await expect(this.root.locator(".debug-inspector")).toHaveAttribute("data-step", String(shown));
    return shown;
  }
}
