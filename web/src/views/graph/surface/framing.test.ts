import { expect, test } from "vitest";
import { contains } from "../layout/geometry";
import { fitted, opening, READABLE_SCALE, showing, visibleRect, zoomed } from "./framing";

const VIEWPORT = { width: 1000, height: 600 };
const AT_REST = { x: 0, y: 0, scale: 1 };

test("a zoom keeps its pivot in place", () => {
  expect(zoomed({ x: 10, y: 20, scale: 1 }, 2, { x: 110, y: 70 })).toEqual({ x: -90, y: -30, scale: 2 });
});

test("a tall scene opens readably at its top, and can still be fitted whole", () => {
  const scene = { x: 0, y: 0, width: 300, height: 9000 };
  const frame = opening(scene, VIEWPORT);
  expect(frame.scale).toBe(READABLE_SCALE);
  expect(contains(visibleRect(frame, VIEWPORT), { ...scene, height: 100 })).toBe(true);
  expect(contains(visibleRect(fitted(scene, VIEWPORT), VIEWPORT), scene)).toBe(true);
});

test("the camera stays for a box in sight, and centres one that is far off", () => {
  const box = { x: 100, y: 100, width: 100, height: 40 };
  expect(showing(box, AT_REST, VIEWPORT)).toEqual(AT_REST);
  expect(showing({ ...box, y: 5000 }, AT_REST, VIEWPORT)).toEqual({ x: 350, y: -4720, scale: 1 });
});
