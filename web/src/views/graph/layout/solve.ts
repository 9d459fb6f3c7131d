import { boundsOf, centreOf, type Rect, shifted } from "./geometry";
import { layOutInLayers, packRows } from "./layered";
import { LABEL_HEIGHT, type Placement, type Problem, RANK_GAP, type Solution } from "./problem";
import { findRanks } from "./ranks";
import { layOutWithDagre } from "./withDagre";

// Dagre adds a vertex wherever an edge passes a rank. Beyond these sizes it can take seconds.
const MOST_DAGRE_BOXES = 160;
const MOST_DAGRE_ARROWS = 320;
const MOST_DAGRE_RANK_CROSSINGS = 1500;

const NARROWEST_LOOSE_ROW = 420;

function placeConnected(problem: Problem): Placement {
  const { boxes, arrows } = problem;
  if (arrows.length === 0) return { boxes: [], routes: [] };
  const ranks = findRanks(boxes.length, arrows);
  const crossings = arrows.reduce((sum, { from, to }) => sum + Math.abs(ranks[to] - ranks[from]), 0);
  const isSmall = boxes.length <= MOST_DAGRE_BOXES && arrows.length <= MOST_DAGRE_ARROWS;
  return isSmall && crossings <= MOST_DAGRE_RANK_CROSSINGS
    ? layOutWithDagre(problem)
    : layOutInLayers(problem, ranks);
}

/** Boxes without edges go in a block below the rest, where they do not widen the first rank. */
function placeLoose(problem: Problem, loose: readonly number[], rest: Rect): Rect[] {
  const extents = loose.map((box) => problem.boxes[box]);
  const area = extents.reduce((sum, { width, height }) => sum + width * height, 0);
  const widest = Math.max(rest.width, 1.8 * Math.sqrt(area), NARROWEST_LOOSE_ROW);
  const top = rest.y + rest.height + RANK_GAP;
  return packRows(extents, top, widest).map((rect) => shifted(rect, { x: centreOf(rest).x, y: 0 }));
}

/** Lays the boxes out from top to bottom, with the top left corner of it all at the origin. */
export function solve(problem: Problem): Solution {
  const linked = new Set(problem.arrows.flatMap(({ from, to }) => [from, to]));
  const connected = [...problem.boxes.keys()].filter((box) => linked.has(box));
  const loose = [...problem.boxes.keys()].filter((box) => !linked.has(box));
  const order = [...connected, ...loose];
  const positionOf: number[] = [];
  order.forEach((box, position) => {
    positionOf[box] = position;
  });

  const { boxes, routes } = placeConnected({
    boxes: connected.map((box) => problem.boxes[box]),
    arrows: problem.arrows.map((arrow) => ({
      ...arrow,
      from: positionOf[arrow.from],
      to: positionOf[arrow.to],
    })),
  });
  const rects = [...boxes, ...placeLoose(problem, loose, boundsOf(boxes))];
  const labels = routes.map(({ labelAt }, arrow) => {
    const width = problem.arrows[arrow].labelWidth;
    return { x: labelAt.x - width / 2, y: labelAt.y - LABEL_HEIGHT / 2, width, height: LABEL_HEIGHT };
  });
  const { x, y, width, height } = boundsOf([...rects, ...labels, ...routes.flatMap(({ points }) => points)]);
  const toOrigin = { x: -x, y: -y };
  return {
    width,
    height,
    boxes: positionOf.map((position) => shifted(rects[position], toOrigin)),
    routes: routes.map(({ points, labelAt }) => ({
      points: points.map((point) => shifted(point, toOrigin)),
      labelAt: shifted(labelAt, toOrigin),
    })),
  };
}
