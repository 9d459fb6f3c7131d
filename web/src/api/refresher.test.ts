import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Refresher } from "./refresher";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function slowTask(durationMs: number) {
  const counts = { started: 0, finished: 0, mostAtOnce: 0 };
  const refresher = new Refresher(async () => {
    counts.mostAtOnce = Math.max(counts.mostAtOnce, ++counts.started - counts.finished);
    await new Promise((resolve) => setTimeout(resolve, durationMs));
    counts.finished++;
  });
  return { counts, refresher };
}

test("merges the demands made during a run into one more", async () => {
  const { counts, refresher } = slowTask(10);
  for (let demand = 0; demand < 5; demand++) refresher.now();
  await vi.runAllTimersAsync();
  expect(counts).toEqual({ started: 2, finished: 2, mostAtOnce: 1 });
});

test("keeps finishing, and rests half of the time, under a constant stream", async () => {
  const { counts, refresher } = slowTask(100);
  for (let elapsedMs = 0; elapsedMs < 1000; elapsedMs += 10) {
    refresher.soon();
    await vi.advanceTimersByTimeAsync(10);
  }
  expect(counts).toMatchObject({ finished: 5, mostAtOnce: 1 });
});

test("does not make the user wait out a rest", async () => {
  const { counts, refresher } = slowTask(10);
  refresher.soon();
  await vi.advanceTimersByTimeAsync(10);
  refresher.soon();
  expect(counts.started).toBe(1);
  refresher.now();
  expect(counts.started).toBe(2);
});

test("forgets a waiting demand when cancelled", async () => {
  const { counts, refresher } = slowTask(10);
  refresher.soon();
  refresher.soon();
  refresher.cancel();
  await vi.runAllTimersAsync();
  expect(counts.started).toBe(1);
});
