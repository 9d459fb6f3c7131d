import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Frame, FrameRequest, TensorView } from "../../../api/live";
import { frameOf } from "../../../testing/tiles";
import { Feed } from "./feed";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const viewOf = (name: string): TensorView => ({
  name,
  mode: "value",
  window: 2,
  slice: [],
  region: null,
  size: [9, 9],
  flat: false,
});
const PLAYING = { fps: 10, isInSight: true, keepsWithdrawn: false, probe: null };

function openFeed(answer: (count: number) => Frame | null = () => null) {
  const requests: FrameRequest[] = [];
  const errors: (string | null)[] = [];
  const feed = new Feed(
    { run: "r", worker: "w", viewer: "v" },
    {
      fetchFrame: async (request) => answer(requests.push(request)),
      onFrame() {},
      onError: (message) => errors.push(message),
    },
  );
  feed.adjust(PLAYING);
  const asked = () => requests.map(({ views }) => views.map(({ name }) => name).join());
  return { feed, requests, errors, asked };
}

test("the lease is given up once out of sight, taken again, and given up at the end", async () => {
  const { feed, asked } = openFeed();
  feed.want(viewOf("a"));
  for (const isInSight of [true, false, true]) {
    feed.adjust({ ...PLAYING, isInSight });
    await vi.advanceTimersByTimeAsync(3000);
  }
  feed.close();
  await vi.advanceTimersByTimeAsync(3000);
  expect(asked().filter((names, index, all) => names !== all[index - 1])).toEqual(["a", "", "a", ""]);
  expect(asked().filter((names) => names === "")).toHaveLength(2);
});

test("a frozen feed renews its lease, and asks seldom", async () => {
  const { feed, requests } = openFeed();
  feed.adjust({ ...PLAYING, fps: 0 });
  feed.want(viewOf("a"));
  await vi.advanceTimersByTimeAsync(2000);
  const before = requests.length;
  await vi.advanceTimersByTimeAsync(5000);
  expect(requests.length - before).toBe(10);
});

test("one card gives way to another with no gap in the lease", async () => {
  const { feed, asked } = openFeed();
  const withdraw = feed.want(viewOf("a"));
  await vi.advanceTimersByTimeAsync(100);
  withdraw();
  await vi.advanceTimersByTimeAsync(100);
  feed.want(viewOf("b"));
  await vi.advanceTimersByTimeAsync(1000);
  expect([...new Set(asked())]).toEqual(["a", "a,b", "b"]);
});

test("frozen cards that are covered stay asked for, until they are no longer kept", async () => {
  const { feed, asked } = openFeed();
  feed.adjust({ ...PLAYING, fps: 0, keepsWithdrawn: true });
  feed.want(viewOf("a"));
  feed.want(viewOf("b"))();
  await vi.advanceTimersByTimeAsync(3000);
  expect(asked().at(-1)).toBe("a,b");
  feed.adjust(PLAYING);
  await vi.advanceTimersByTimeAsync(1000);
  expect(asked().at(-1)).toBe("a");
});

test("it goes on from its last frame after a failure", async () => {
  const { feed, requests, errors } = openFeed((count) => {
    if (count === 2) throw new Error("Gone.");
    return count === 1 ? frameOf(5) : null;
  });
  feed.want(viewOf("a"));
  await vi.advanceTimersByTimeAsync(1000);
  expect(errors.slice(0, 3)).toEqual([null, "Gone.", null]);
  expect(requests.slice(0, 3).map(({ after }) => after)).toEqual(["", "f5", "f5"]);
});
