import { useState } from "react";
import { describeError } from "../../api/http";

/** Runs what the user asked for, and keeps the reason if it fails. */
export function useAttempt() {
  const [state, setState] = useState<{ isBusy: boolean; problem: string | null }>({
    isBusy: false,
    problem: null,
  });
  async function attempt(action: () => Promise<unknown>): Promise<void> {
    setState({ isBusy: true, problem: null });
    try {
      await action();
      setState({ isBusy: false, problem: null });
    } catch (error) {
      setState({ isBusy: false, problem: describeError(error) });
    }
  }
  return { ...state, attempt };
}
