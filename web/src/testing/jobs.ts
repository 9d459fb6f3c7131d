import type { DebugState, Job } from "../api/debugControl";

/** A running worker of the run "a", with a debugger. */
export function jobOf(worker: string, debug: Partial<DebugState> = {}, rest: Partial<Job> = {}): Job {
  return {
    run: "a",
    worker,
    state: "running",
    step: "7",
    host: "host",
    pid: 1,
    cannot_control: null,
    debug: {
      state: "running",
      mode: "train",
      step: "7",
      batch: null,
      pauses_at: null,
      pause: 0,
      cause: null,
      reason: "",
      is_leased: false,
      dump: null,
      breakpoints: [],
      tripped: null,
      framework: "",
      detail: "",
      problem: null,
      ...debug,
    },
    ...rest,
  };
}
