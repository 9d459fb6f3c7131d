import { MODEL_ROLE } from "../../../api/graph";
import { groupBy } from "../../../state/collections";
import { formatCount } from "../../../ui/format";
import { opOf } from "../data/graph";
import { ancestorsOf, type Item, NOTHING, TUCKED } from "./item";
import type { Link } from "./links";
import type { Outline } from "./outline";

/**
 * Stands, inside an open box, for something that is not there: a neighbour outside, or a missing input. A hub
 * is a neighbour of so many boxes that its links would bury the rest, so it only tells their number.
 */
export interface Port {
  kind: "input" | "output" | "hub" | "missing";
  label: string;
  /** Where it leads, if that is one place. */
  target: Item | null;
  edges: number[];
}

/** What an open box shows. The ends of links count through `main` and then through `ports`. */
export interface Interior {
  main: Item[];
  ports: Port[];
  links: Link[];
  asides: Item[];
}

const MOST_PORTS_A_SIDE = 5;
const MOST_LINKS_A_PORT = 8;

interface Crossing {
  sibling: number;
  edge: number;
  isInput: boolean;
  neighbour: Item;
}

/** The largest op or scope that holds `far` and is not one of `around`. */
function neighbourOf(far: Item, around: ReadonlySet<Item>): Item {
  let neighbour = far;
  for (let above = far.parent; above && !around.has(above); above = above.parent) {
    if (above.kind === "scope") neighbour = above;
  }
  return neighbour;
}

function addPort(interior: Interior, port: Omit<Port, "edges">, crossings: readonly Crossing[]): void {
  const edgesOf = (own: readonly Crossing[]) => own.map(({ edge }) => edge);
  const bySibling = groupBy(crossings, ({ sibling }) => sibling);
  if (bySibling.size > MOST_LINKS_A_PORT) {
    const boxes = `${formatCount(bySibling.size)} boxes`;
    const label = port.kind === "input" ? `${port.label} → ${boxes}` : `${boxes} → ${port.label}`;
    interior.ports.push({ ...port, kind: "hub", label, edges: edgesOf(crossings) });
    return;
  }
  const position = interior.main.length + interior.ports.length;
  interior.ports.push({ ...port, edges: edgesOf(crossings) });
  for (const [sibling, own] of bySibling) {
    const [from, to] = port.kind === "output" ? [sibling, position] : [position, sibling];
    interior.links.push({ from, to, edges: edgesOf(own) });
  }
}

function addPorts(interior: Interior, kind: "input" | "output", crossings: readonly Crossing[]): void {
  const byNeighbour = groupBy(crossings, ({ neighbour }) => neighbour);
  if (byNeighbour.size > MOST_PORTS_A_SIDE) {
    addPort(interior, { kind, label: `${byNeighbour.size} ${kind}s`, target: null }, crossings);
    return;
  }
  for (const [target, own] of byNeighbour) addPort(interior, { kind, label: target.label, target }, own);
}

function addMissingInputs(interior: Interior, outline: Outline): void {
  interior.main.forEach((item, sibling) => {
    const names = outline.graph.missingInputs.get(item.node) ?? NOTHING;
    // PyTorch never logs the module that a weight is fetched from.
    if (names.length === 0 || item.isVariable) return;
    const label = `missing: ${names.length === 1 ? names[0] : `${names.length} inputs`}`;
    const position =
      interior.main.length + interior.ports.push({ kind: "missing", label, target: item, edges: [] }) - 1;
    interior.links.push({ from: position, to: sibling, edges: [] });
  });
}

/** A call's arguments go both to its body and to its own node, which is named like the scope. Once is enough. */
function withoutRepeatedArguments({ graph }: Outline, group: Item, inputs: readonly Crossing[]): Crossing[] {
  const { nodes, edges } = graph;
  const feedsBody = ({ edge }: Crossing) => opOf(graph, edges.to[edge]) === "_Arg";
  const passed = new Set(inputs.filter(feedsBody).map(({ edge }) => edges.from[edge]));
  return inputs.filter(
    ({ edge }) => !(passed.has(edges.from[edge]) && nodes.name[edges.to[edge]] === group.name),
  );
}

export function interiorOf(outline: Outline, group: Item): Interior {
  const { edges } = outline.graph;
  const main = group.children.filter(({ kind }) => kind !== "aside");
  const around = new Set([group, ...ancestorsOf(group)]);
  const isPlumbing = group.role !== MODEL_ROLE;

  const crossings: Crossing[] = [];
  const links = outline.links.among(main, (sibling, edge, isInput) => {
    const farNode = isInput ? edges.from[edge] : edges.to[edge];
    const farRole = outline.census.roles[farNode];
    // Plumbing shows what it takes from the model, but the model is not cluttered with its plumbing.
    if (farRole === TUCKED || (!isPlumbing && farRole !== MODEL_ROLE)) return;
    crossings.push({ sibling, edge, isInput, neighbour: neighbourOf(outline.itemOfNode(farNode), around) });
  });

  const interior = { main, ports: [], links, asides: group.children.filter(({ kind }) => kind === "aside") };
  const bySide = groupBy(crossings, ({ isInput }) => isInput);
  addPorts(interior, "input", withoutRepeatedArguments(outline, group, bySide.get(true) ?? NOTHING));
  addPorts(interior, "output", bySide.get(false) ?? NOTHING);
  addMissingInputs(interior, outline);
  return interior;
}
