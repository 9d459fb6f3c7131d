import { expect, test, vi } from "vitest";
import { admitRows } from "./admission";

test("small replies share a frame, and large ones take one each, in order", async () => {
  const callbacks: (() => void)[] = [];
  vi.stubGlobal("requestAnimationFrame", (callback: () => void) => callbacks.push(callback));
  const admitted: number[] = [];
  for (const rows of [10, 20, 90_000, 80_000]) admitRows(rows).then(() => admitted.push(rows));

  for (const expected of [[10, 20], [90_000], [80_000]]) {
    await new Promise((resolve) => setTimeout(resolve));
    expect(admitted.splice(0)).toEqual(expected);
    for (const callback of callbacks.splice(0)) callback();
  }
  vi.unstubAllGlobals();
});
