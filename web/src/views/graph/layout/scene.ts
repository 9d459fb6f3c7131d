// Lays the open boxes out, innermost first, and flattens them into one picture.

import { type Interior, interiorOf, type Port } from "../outline/interior";
import type { Item } from "../outline/item";
import type { Outline } from "../outline/outline";
import { describeEdges, describeItem } from "./captions";
import { boundsOf, type Extent, type Point, type Rect, shifted } from "./geometry";
import type { Problem, Route, Solution } from "./problem";
import { abridge, DETAIL_PX, LABEL_PX, textWidth } from "./text";

export interface SceneBox extends Rect {
  id: number;
  item: Item;
  isOpen: boolean;
}

export interface ScenePort extends Rect, Port {
  id: number;
  edges: number[];
}

export interface SceneEdge extends Route {
  id: number;
  bounds: Rect;
  /** The graph's edges that it stands for. None, for a missing input. */
  edges: number[];
}

export interface Scene extends Extent {
  outline: Outline;
  /** A box comes before what it holds. */
  boxes: SceneBox[];
  ports: ScenePort[];
  edges: SceneEdge[];
  boxOf: Map<Item, SceneBox>;
}

export const BOX_HEIGHT = 36;
export const HEADER_HEIGHT = 24;
export const HANDLE_WIDTH = 20;
export const LONGEST_LABEL = 38;
const NARROWEST_BOX = 112;
const PORT_HEIGHT = 16;
const PADDING = 12;
const ASIDE_GAP = 36;
const ASIDE_SPACING = 8;
/** Room for a shape that is known only once a trace is chosen. */
const NARROWEST_EDGE_LABEL = 12;

export interface SceneRequest {
  outline: Outline;
  isOpen(item: Item): boolean;
  solve(problem: Problem): Promise<Solution>;
}

interface Measured extends Extent {
  item: Item;
  inside?: Inside;
}

interface Inside extends Extent {
  interior: Interior;
  solution: Solution;
  main: Measured[];
  asides: Measured[];
}

function closedWidth({ graph }: Outline, item: Item): number {
  const isGroup = item.kind !== "op";
  const label = textWidth(abridge(item.label, LONGEST_LABEL), LABEL_PX, isGroup);
  const detail = textWidth(abridge(describeItem(graph, item), LONGEST_LABEL), DETAIL_PX);
  return Math.max(Math.max(label, detail) + 2 * PADDING, NARROWEST_BOX) + (isGroup ? HANDLE_WIDTH : 0);
}

async function measureInside(request: SceneRequest, group: Item): Promise<Inside> {
  const { outline, solve } = request;
  const interior = interiorOf(outline, group);
  const measureAll = (items: Item[]) => Promise.all(items.map((item) => measure(request, item)));
  const [main, asides] = await Promise.all([measureAll(interior.main), measureAll(interior.asides)]);
  const ports = interior.ports.map(({ label }) => ({
    width: textWidth(abridge(label, LONGEST_LABEL), DETAIL_PX) + 16,
    height: PORT_HEIGHT,
  }));
  const solution = await solve({
    boxes: [...main.map(({ width, height }) => ({ width, height })), ...ports],
    arrows: interior.links.map(({ from, to, edges }) => {
      const label = abridge(describeEdges(outline.graph, edges, null), LONGEST_LABEL);
      return {
        from,
        to,
        labelWidth: Math.max(label ? textWidth(label, DETAIL_PX) : 0, NARROWEST_EDGE_LABEL),
      };
    }),
  });

  const asideWidth = Math.max(0, ...asides.map(({ width }) => width + ASIDE_GAP));
  const asideHeight = asides.reduce((sum, { height }) => sum + height + ASIDE_SPACING, -ASIDE_SPACING);
  const [width, height] = [solution.width + asideWidth, Math.max(solution.height, asideHeight)];
  return { interior, solution, main, asides, width, height };
}

async function measure(request: SceneRequest, item: Item): Promise<Measured> {
  const width = closedWidth(request.outline, item);
  if (!request.isOpen(item)) return { item, width, height: BOX_HEIGHT };
  const inside = await measureInside(request, item);
  return {
    item,
    inside,
    // The header has the label and the detail on one line.
    width: Math.max(inside.width + 2 * PADDING, width + NARROWEST_BOX),
    height: HEADER_HEIGHT + inside.height + 2 * PADDING,
  };
}

function addBox(scene: Scene, { item, inside, width, height }: Measured, { x, y }: Point): void {
  const box = { id: scene.boxes.length, item, isOpen: inside !== undefined, x, y, width, height };
  scene.boxes.push(box);
  scene.boxOf.set(item, box);
  if (inside) addInside(scene, inside, { x: x + (width - inside.width) / 2, y: y + HEADER_HEIGHT + PADDING });
}

function addInside(scene: Scene, { interior, solution, main, asides }: Inside, origin: Point): void {
  main.forEach((child, at) => {
    addBox(scene, child, shifted(solution.boxes[at], origin));
  });
  interior.ports.forEach((port, index) => {
    const at = main.length + index;
    const edges = interior.links.flatMap((link) => (link.from === at || link.to === at ? link.edges : []));
    scene.ports.push({ ...port, ...shifted(solution.boxes[at], origin), id: scene.ports.length, edges });
  });
  solution.routes.forEach((route, at) => {
    const points = route.points.map((point) => shifted(point, origin));
    const { edges } = interior.links[at];
    const labelAt = shifted(route.labelAt, origin);
    scene.edges.push({ id: scene.edges.length, points, labelAt, bounds: boundsOf(points), edges });
  });

  let y = origin.y;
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
  addInside(scene, inside, { x: 0, y: 0 });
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
