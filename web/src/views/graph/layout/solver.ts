import type { Problem, Solution } from "./problem";
import type { Reply } from "./worker";

const MOST_REMEMBERED = 500;

/** Solves in a worker. Answers are remembered by the problem, so repeated blocks are laid out once. */
class Solver {
  private worker: Worker | undefined;
  /** The worker answers in order. */
  private readonly waiting: ((reply: Reply) => void)[] = [];
  private readonly solutions = new Map<string, Promise<Solution>>();

  /** May be called early, so that the worker loads while the graph does. */
  start(): Worker {
    if (this.worker) return this.worker;
    this.worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    this.worker.onmessage = ({ data }: MessageEvent<Reply>) => this.waiting.shift()?.(data);
    this.worker.onerror = () => {
      this.worker = undefined;
      this.solutions.clear();
      for (const settle of this.waiting.splice(0))
        settle({ error: "The layout worker could not be loaded." });
    };
    return this.worker;
  }

  solve(problem: Problem): Promise<Solution> {
    const key = JSON.stringify(problem);
    const known = this.solutions.get(key);
    if (known) return known;

    const solution = new Promise<Solution>((resolve, reject) => {
      this.waiting.push((reply) =>
        "error" in reply ? reject(new Error(reply.error)) : resolve(reply.solution),
      );
      this.start().postMessage(problem);
    });
    if (this.solutions.size >= MOST_REMEMBERED) this.solutions.clear();
    this.solutions.set(key, solution);
    return solution;
  }
}

export const solver = new Solver();
