import { graphlib, layout } from "@dagrejs/dagre";
import { countCrossings } from "./crossings";
import { centreOf, clamp, type Point, type Rect } from "./geometry";
import { BOX_GAP, LABEL_HEIGHT, type Placement, type Problem, RANK_GAP } from "./problem";

const CORNER_CLEARANCE = 14;
/** How much more it matters to keep an arrow short than a tie. */
const ARROW_WEIGHT = 8;
/** Beyond this, a few crossings fewer are not worth the wait. */
const MOST_ARROWS_RETRIED = 60;

/** The height of each rank, by the y of its middle. */
type RankHeights = ReadonlyMap<number, number>;

/** Leaves a box upright, and stays so until it is clear of the taller boxes of the rank. */
function leave(box: Rect, towards: Point, rankHeights: RankHeights): Point[] {
  const centre = centreOf(box);
  const side = towards.y > centre.y ? 1 : -1;
  const reach = Math.max(box.width / 2 - CORNER_CLEARANCE, 0);
  // Edges fan out along the side. On a large box they run straight, and on a small one they gather.
  const pull = box.height > 2 * RANK_GAP ? 1 : 0.4;
  const x = centre.x + clamp((towards.x - centre.x) * pull, -reach, reach);
  const rankHeight = rankHeights.get(Math.round(centre.y)) ?? box.height;
  return [
    { x, y: centre.y + (side * box.height) / 2 },
    { x, y: centre.y + side * (rankHeight / 2 + 8) },
  ];
}

/** Dagre gives one point in the middle of each rank, from which a curve would cut through tall boxes. */
function straighten(bends: readonly Point[], from: Rect, to: Rect, rankHeights: RankHeights): Point[] {
  const side = to.y > from.y ? 1 : -1;
  const middle = bends.flatMap(({ x, y }) => {
    const half = (side * (rankHeights.get(Math.round(y)) ?? 0)) / 2;
    return half === 0 ? { x, y } : [y - half, y + half].map((end) => ({ x, y: end }));
  });
  const start = leave(from, bends[0], rankHeights);
  const end = leave(to, bends[bends.length - 1], rankHeights).reverse();
  return [...start, ...middle, ...end];
}

/** Where nothing else decides, dagre puts the first of two boxes on the right. */
const mirrored = ({ x, y }: Point): Point => ({ x: -x, y });

function layOutOnce(problem: Problem, orderedArrows: Problem["arrows"]): Placement {
  const graph = new graphlib.Graph();
  graph.setGraph({ nodesep: BOX_GAP, edgesep: 10, ranksep: RANK_GAP - LABEL_HEIGHT });
  problem.boxes.forEach((extent, box) => {
    graph.setNode(String(box), { ...extent });
  });
  for (const { from, to, labelWidth, isTie } of orderedArrows) {
    // Dagre gives no place to a label of no width.
    const label = { width: Math.max(labelWidth, 1), height: LABEL_HEIGHT, labelpos: "c" };
    graph.setEdge(String(from), String(to), { ...label, weight: isTie ? 1 : ARROW_WEIGHT });
  }
  layout(graph);

  const rankHeights = new Map<number, number>();
  const boxes = problem.boxes.map(({ width, height }, box) => {
    const { x, y } = mirrored(graph.node(String(box)));
    rankHeights.set(Math.round(y), Math.max(rankHeights.get(Math.round(y)) ?? 0, height));
    return { x: x - width / 2, y: y - height / 2, width, height };
  });
  const routes = problem.arrows.map(({ from, to }) => {
    const edge: Point & { points: Point[] } = graph.edge(String(from), String(to));
    return {
      points: straighten(edge.points.slice(1, -1).map(mirrored), boxes[from], boxes[to], rankHeights),
      labelAt: mirrored(edge),
    };
  });
  return { boxes, routes };
}

/** Dagre's crossings depend on the order of the arrows, so a small problem is tried in several. */
export function layOutWithDagre(problem: Problem): Placement {
  const { arrows } = problem;
  const crossingsOf = ({ routes }: Placement) =>
    countCrossings(routes.filter((_, arrow) => !arrows[arrow].isTie).map(({ points }) => points));
  let best = layOutOnce(problem, arrows);
  if (arrows.length > MOST_ARROWS_RETRIED) return best;

  const alternate = (parity: number) => arrows.filter((_, arrow) => arrow % 2 === parity);
  const otherOrders = [
    [...arrows].reverse(),
    [...alternate(0), ...alternate(1)],
    [...alternate(1), ...alternate(0)],
  ];
  for (const order of otherOrders) {
    if (crossingsOf(best) === 0) break;
    const placement = layOutOnce(problem, order);
    if (crossingsOf(placement) < crossingsOf(best)) best = placement;
  }
  return best;
}
