// Lays the open boxes out, innermost first, each in its own coordinates.

import { type Graph, opOf } from "../data/graph";
import { type Interior, interiorOf } from "../outline/interior";
import type { Item } from "../outline/item";
import type { Link } from "../outline/links";
import type { Outline } from "../outline/outline";
import { describeEdges, describeItem } from "./captions";
import { type BySide, findDoors, findSingleSides, type Side } from "./doors";
import type { Extent } from "./geometry";
import type { Problem, Route, Solution } from "./problem";
import {
  ASIDE_GAP,
  ASIDE_SPACING,
  BOX_HEIGHT,
  HANDLE_WIDTH,
  HEADER_HEIGHT,
  LONGEST_LABEL,
  PADDING,
  PORT_HEIGHT,
} from "./sizes";
import { abridge, DETAIL_PX, LABEL_PX, textWidth } from "./text";

const NARROWEST_BOX = 112;
/** Dagre cannot attach an edge to a box of no size. */
const DOOR: Extent = { width: 1, height: 1 };
/** Room for a shape that is known only once a trace is chosen. */
const NARROWEST_EDGE_LABEL = 12;

export interface SceneRequest {
  outline: Outline;
  isOpen(item: Item): boolean;
  solve(problem: Problem): Promise<Solution>;
}

export interface Measured extends Extent {
  item: Item;
  inside?: Inside;
}

export interface Inside extends Extent {
  group: Item;
  interior: Interior;
  /** Its routes are those of the interior's links. */
  solution: Solution;
  main: Measured[];
  asides: Measured[];
  /** Positions among the solution's boxes. */
  doors: BySide<number>;
}

function closedWidth({ graph }: Outline, item: Item): number {
  const isGroup = item.kind !== "op";
  const label = textWidth(abridge(item.label, LONGEST_LABEL), LABEL_PX, isGroup);
  const detail = textWidth(abridge(describeItem(graph, item), LONGEST_LABEL), DETAIL_PX);
  return Math.max(Math.max(label, detail) + 2 * PADDING, NARROWEST_BOX) + (isGroup ? HANDLE_WIDTH : 0);
}

/** The link that begins a loop's next round is laid out upside down, so that the loop reads from its head. */
function closesLoop(graph: Graph, { edges }: Link): boolean {
  const leavesRound = (edge: number) => opOf(graph, graph.edges.from[edge]).endsWith("NextIteration");
  return edges.length > 0 && edges.every(leavesRound);
}

function arrowOf(graph: Graph, link: Link): Problem["arrows"][number] {
  const label = abridge(describeEdges(graph, link.edges, null), LONGEST_LABEL);
  const labelWidth = Math.max(label ? textWidth(label, DETAIL_PX) : 0, NARROWEST_EDGE_LABEL);
  const [from, to] = closesLoop(graph, link) ? [link.to, link.from] : [link.from, link.to];
  return { from, to, labelWidth };
}

/** `singleSides` are those of the group that just one link meets. */
export async function measureInside(
  request: SceneRequest,
  group: Item,
  singleSides: readonly Side[] = [],
): Promise<Inside> {
  const { graph } = request.outline;
  const interior = interiorOf(request.outline, group);
  const arrows = interior.links.map((link) => arrowOf(graph, link));
  const hasLoop = interior.links.some((link) => closesLoop(graph, link));
  const innerSingleSides = hasLoop ? [] : findSingleSides(interior);
  const [main, asides] = await Promise.all([
    Promise.all(interior.main.map((item, at) => measure(request, item, innerSingleSides[at]))),
    Promise.all(interior.asides.map((item) => measure(request, item))),
  ]);

  const { doors, ties } = findDoors(interior, arrows, singleSides);
  const ports = interior.ports.map(({ label }, port) =>
    Object.values(doors).includes(main.length + port)
      ? DOOR
      : { width: textWidth(abridge(label, LONGEST_LABEL), DETAIL_PX) + 16, height: PORT_HEIGHT },
  );
  const solved = await request.solve({
    boxes: [...main.map(({ width, height }) => ({ width, height })), ...ports],
    arrows: [...arrows, ...ties],
  });
  const routes = interior.links.map((link, at): Route => {
    const route = solved.routes[at];
    return closesLoop(graph, link) ? { ...route, points: [...route.points].reverse() } : route;
  });

  const asideWidth = Math.max(0, ...asides.map(({ width }) => width + ASIDE_GAP));
  const asideTop = doors.input === undefined ? 0 : PADDING;
  const asideBottom = asides.reduce((sum, { height }) => sum + height + ASIDE_SPACING, asideTop);
  const [width, height] = [solved.width + asideWidth, Math.max(solved.height, asideBottom)];
  return { group, interior, solution: { ...solved, routes }, main, asides, doors, width, height };
}

/** A door lies on the border, and so takes the place of the padding. */
export const paddingBy = (door: number | undefined) => (door === undefined ? PADDING : 0);

async function measure(request: SceneRequest, item: Item, singleSides?: readonly Side[]): Promise<Measured> {
  const width = closedWidth(request.outline, item);
  if (!request.isOpen(item)) return { item, width, height: BOX_HEIGHT };
  const inside = await measureInside(request, item, singleSides);
  return {
    item,
    inside,
    // The header has the label and the detail on one line.
    width: Math.max(inside.width + 2 * PADDING, width + NARROWEST_BOX),
    height: HEADER_HEIGHT + paddingBy(inside.doors.input) + inside.height + paddingBy(inside.doors.output),
  };
}
