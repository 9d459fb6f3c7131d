import { describeError } from "../../../api/http";
import type { Problem, Solution } from "./problem";
import { solve } from "./solve";

export type Reply = { solution: Solution } | { error: string };

function answer(problem: Problem): Reply {
  try {
    return { solution: solve(problem) };
  } catch (error) {
    return { error: describeError(error) };
  }
}

self.onmessage = ({ data }: MessageEvent<Problem>) => self.postMessage(answer(data));
