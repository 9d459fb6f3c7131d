import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { test as base } from "./fixtures";

const ROOT = path.join(import.meta.dirname, "../../..");

class Trainer {
  private readonly child: ChildProcess;

  constructor(script: string, logdir: string, options: (string | number)[]) {
    this.child = spawn(
      path.join(ROOT, "build/tools/bin/python"),
      [path.join(import.meta.dirname, script), logdir, ...options.map(String)],
      {
        env: { ...process.env, PYTHONPATH: path.join(ROOT, "python") },
        stdio: ["pipe", "inherit", "inherit"],
      },
    );
  }

  async finish(): Promise<void> {
    this.child.stdin?.end();
    await once(this.child, "exit");
  }

  async kill(): Promise<void> {
    if (this.child.kill("SIGKILL")) await once(this.child, "exit");
  }
}

type Train = (run: string, options?: { firstStep?: number; extraTensors?: number }) => Trainer;

/** The options other than `faultyStep` are those of Monitor. */
type TrainFaulty = (run: string, options?: { faultyStep?: number; [option: string]: unknown }) => Trainer;

type Start = (script: string, run: string, ...options: (string | number)[]) => Trainer;

/** `train` starts trainer.py, and `trainFaulty` faulty_trainer.py, in a run of the dashboard's log folder. */
export const test = base.extend<{ start: Start; train: Train; trainFaulty: TrainFaulty }>({
  start: async ({ dashboard }, use) => {
    const trainers: Trainer[] = [];
    await use((script, run, ...options) => {
      const trainer = new Trainer(script, path.join(dashboard.logdir, run), options);
      trainers.push(trainer);
      return trainer;
    });
    await Promise.all(trainers.map((trainer) => trainer.kill()));
  },
  train: ({ start }, use) =>
    use((run, { firstStep = 0, extraTensors = 0 } = {}) => start("trainer.py", run, firstStep, extraTensors)),
  trainFaulty: ({ start }, use) =>
    use((run, { faultyStep = -1, ...options } = {}) =>
      start("faulty_trainer.py", run, faultyStep, JSON.stringify(options)),
    ),
});

/** A tensor's card, as a user sees and handles it. */
export class TensorCard {
  readonly root: Locator;
  readonly picture: Locator;
  readonly readout: Locator;

  constructor(page: Page, name: string, run?: string) {
    this.root = page.locator(`[data-tensor=${JSON.stringify(name)}]${run ? `[data-run="${run}"]` : ""}`);
    this.picture = this.root.locator(".live-picture");
    this.readout = this.root.locator("[data-readout]");
  }

  /** The step and the figures, read at one moment. */
  figures(): Promise<Record<string, number>> {
    return this.root.evaluate((card) => {
      const stats = [...card.querySelectorAll<HTMLElement>("dd[data-stat]")];
      const entries = stats.map(({ dataset }) => [dataset.stat, Number(dataset.value)]);
      return { step: Number(card.dataset.step), ...Object.fromEntries(entries) };
    });
  }

  async step(): Promise<number> {
    return (await this.figures()).step;
  }

  /** Every colour in the picture, as "red,green,blue". */
  colours(): Promise<string[]> {
    return this.picture.locator("canvas").evaluate((canvas: HTMLCanvasElement) => {
      const bytes =
        canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ??
        new Uint8ClampedArray();
      const opaque = [...new Set(new Uint32Array(bytes.buffer))].filter((pixel) => pixel >>> 24 === 255);
      return opaque.map((pixel) => [0, 8, 16].map((shift) => (pixel >>> shift) & 255).join());
    });
  }

  /** The values that are printed in the cells. */
  printed(): Promise<string[]> {
    return this.picture
      .locator("canvas")
      .evaluate(
        (canvas: HTMLCanvasElement & { labels?: { text: string }[] }) =>
          canvas.labels?.map(({ text }) => text) ?? [],
      );
  }
}
