import { expect, test } from "vitest";
import { decodeFrame } from "./live";

function encode(tiles: object[], payload: ArrayBuffer): ArrayBuffer {
  const json = JSON.stringify({ id: "7", session: "s", step: "9007199254740993", fps: 4, tiles });
  const header = json.padEnd(8 * Math.ceil(json.length / 8));
  const bytes = new Uint8Array(16 + header.length + payload.byteLength);
  bytes.set(new TextEncoder().encode(`TGLIVE1\n${"\0".repeat(8)}${header}`));
  new DataView(bytes.buffer).setUint32(8, header.length, true);
  bytes.set(new Uint8Array(payload), 16 + header.length);
  return bytes.buffer;
}

const pair = { planes: 1, height: 1, width: 2, problem: null };

test("a frame gives each tile its own values, and keeps problems apart", () => {
  const payload = new ArrayBuffer(24);
  new Float32Array(payload, 0, 2).set([1.5, Number.NaN]);
  new Float64Array(payload, 8, 2).set([0.1, 2 ** 53]);
  const tiles = [
    { name: "a", type: "f32", offset: 0, ...pair },
    { name: "b", type: "f64", offset: 8, ...pair },
    { name: "c", problem: "Waiting." },
  ];
  const frame = decodeFrame(encode(tiles, payload));
  expect(frame.step).toBe("9007199254740993");
  expect([...frame.tiles.values()].map(({ values }) => [...values])).toEqual([
    [1.5, Number.NaN],
    [0.1, 2 ** 53],
  ]);
  expect([...frame.problems]).toEqual([["c", "Waiting."]]);
});

test("what is not a whole frame is refused in words", () => {
  const short = encode([{ name: "a", type: "f64", offset: 0, ...pair }], new ArrayBuffer(8));
  expect(() => decodeFrame(short)).toThrow("cut short");
  expect(() => decodeFrame(short.slice(0, 20))).toThrow("cut short");
  expect(() => decodeFrame(new TextEncoder().encode("<html>Please log in</html>").buffer)).toThrow(
    "not a frame",
  );
});
