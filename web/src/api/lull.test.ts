import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Lull } from "./lull";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const replyAfter = (ms: number) => new Promise((done) => setTimeout(done, ms));

async function waitedMs(lull: Lull): Promise<number> {
  const start = performance.now();
  const waited = lull.wait().then(() => performance.now() - start);
  await vi.runAllTimersAsync();
  return waited;
}

test("there is no wait without requests, and one for all that follow from each other", async () => {
  const lull = new Lull(50, 1000);
  expect(await waitedMs(lull)).toBe(0);
  void lull
    .during(replyAfter(100))
    .then(() => replyAfter(30))
    .then(() => lull.during(replyAfter(100)));
  expect(await waitedMs(lull)).toBe(280);
});

test("a request that hangs is not waited for", async () => {
  const lull = new Lull(50, 1000);
  void lull.during(new Promise(() => {}));
  expect(await waitedMs(lull)).toBe(1000);
});
