// Flattens the measured boxes into one picture.

import type { Port } from "../outline/interior";
import type { Item } from "../outline/item";
import type { Outline } from "../outline/outline";
import type { BySide } from "./doors";
import { boundsOf, type Extent, type Point, type Rect, shifted } from "./geometry";
import { type Inside, type Measured, measureInside, paddingBy, type SceneRequest } from "./measure";
import type { Route } from "./problem";
import { ASIDE_GAP, ASIDE_SPACING, HEADER_HEIGHT, PADDING } from "./sizes";

export interface SceneBox extends Rect {
  id: number;
  item: Item;
  isOpen: boolean;
}

export interface ScenePort extends Rect, Port {
  id: number;
}

export interface SceneEdge extends Route {
  id: number;
  bounds: Rect;
  /** The open box that it lies in, or the root. */
  group: Item;
  /** The graph's edges that it stands for. None, for a missing input. */
  edges: number[];
  /** False where it only carries on from a door. */
  hasTail: boolean;
  /** False where it carries on through a door. */
  hasHead: boolean;
  /** False where it is all of what passes a door, and so is labelled outside. */
  hasLabel: boolean;
}

export interface Scene extends Extent {
  outline: Outline;
  /** A box comes before what it holds. */
  boxes: SceneBox[];
  ports: ScenePort[];
  edges: SceneEdge[];
  boxOf: Map<Item, SceneBox>;
}

/** `doorXs` are where the edges outside meet the box. */
function addBox(scene: Scene, measured: Measured, { x, y }: Point, doorXs: BySide<number> = {}): void {
  const { item, inside, width, height } = measured;
  const box = { id: scene.boxes.length, item, isOpen: inside !== undefined, x, y, width, height };
  scene.boxes.push(box);
  scene.boxOf.set(item, box);
  if (!inside) return;
  const origin = { x: x + (width - inside.width) / 2, y: y + HEADER_HEIGHT + paddingBy(inside.doors.input) };
  addInside(scene, inside, origin, doorXs);
}

/** Moves the upright stretch at the start of a route, to meet the edge on the other side of a door. */
function startingAt(door: Point, [, ...rest]: readonly Point[]): Point[] {
  return [door, { x: door.x, y: rest[0].y }, ...rest.slice(1)];
}

/** Gives, for each box, where the edges meet it. */
function addEdges(scene: Scene, inside: Inside, origin: Point, doorXs: BySide<number>): BySide<number>[] {
  const { interior, solution, main, doors } = inside;
  const innerDoorXs = solution.boxes.map((): BySide<number> => ({}));
  const linksAt = (door: number) => interior.links.filter(({ from, to }) => from === door || to === door);

  interior.links.forEach(({ from, to, edges }, at) => {
    let points = solution.routes[at].points.map((point) => shifted(point, origin));
    const [entersByDoor, leavesByDoor] = [from === doors.input, to === doors.output];
    if (entersByDoor) points = startingAt({ x: doorXs.input ?? points[0].x, y: origin.y }, points);
    if (leavesByDoor) {
      const backwards = [...points].reverse();
      const door = { x: doorXs.output ?? backwards[0].x, y: origin.y + inside.height };
      points = startingAt(door, backwards).reverse();
    }
    innerDoorXs[from].output = points[0].x;
    innerDoorXs[to].input = points[points.length - 1].x;
    scene.edges.push({
      id: scene.edges.length,
      points,
      labelAt: shifted(solution.routes[at].labelAt, origin),
      bounds: boundsOf(points),
      group: inside.group,
      edges,
      hasTail: !entersByDoor && main[from]?.inside?.doors.output === undefined,
      hasHead: !leavesByDoor && main[to]?.inside?.doors.input === undefined,
      hasLabel: !(entersByDoor || leavesByDoor) || linksAt(entersByDoor ? from : to).length > 1,
    });
  });
  return innerDoorXs;
}

function addInside(scene: Scene, inside: Inside, origin: Point, doorXs: BySide<number>): void {
  const { interior, solution, main, asides, doors } = inside;
  const innerDoorXs = addEdges(scene, inside, origin, doorXs);
  main.forEach((child, at) => {
    addBox(scene, child, shifted(solution.boxes[at], origin), innerDoorXs[at]);
  });
  interior.ports.forEach((port, index) => {
    const at = main.length + index;
    if (at === doors.input || at === doors.output) return;
    scene.ports.push({ ...port, ...shifted(solution.boxes[at], origin), id: scene.ports.length });
  });

  let y = origin.y + PADDING - paddingBy(doors.input);
  for (const aside of asides) {
    addBox(scene, aside, { x: origin.x + solution.width + ASIDE_GAP, y });
    y += aside.height + ASIDE_SPACING;
  }
}

export async function buildScene(request: SceneRequest): Promise<Scene> {
  const { outline } = request;
  const inside = await measureInside(request, outline.root);
  const { width, height } = inside;
  const scene: Scene = { outline, width, height, boxes: [], ports: [], edges: [], boxOf: new Map() };
  addInside(scene, inside, { x: 0, y: 0 }, {});
  return scene;
}

/** The item's own box, or the closed one that hides it. */
export function boxShowing(scene: Scene, item: Item): SceneBox | undefined {
  for (let at: Item | null = item; at; at = at.parent) {
    const box = scene.boxOf.get(at);
    if (box) return box;
  }
  return undefined;
}
