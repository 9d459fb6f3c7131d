import { MODEL_ROLE } from "../../../api/graph";
import { matcher } from "../../../state/search";
import type { Outline } from "./outline";
import { itemSubject, nodeSubject, type Subject } from "./subject";

interface Match {
  name: string;
  role: number;
  subject(): Subject;
}

/** The best of the scopes and nodes whose name, or op type, holds all the words; and how many do. */
export function findByText(outline: Outline, text: string, most: number): { best: Subject[]; total: number } {
  const { census } = outline;
  const { nodes, scopes, ops } = outline.graph;
  const matches = matcher({ text, regex: false });
  const found: Match[] = [];
  scopes.name.forEach((name, scope) => {
    if (scope === 0 || !census.hasBox(scope) || !matches(name)) return;
    found.push({ name, role: census.roleOf(scope), subject: () => itemSubject(outline.itemOfScope(scope)) });
  });
  nodes.name.forEach((name, node) => {
    if (!matches(`${name} ${ops[nodes.op[node]]}`)) return;
    found.push({ name, role: nodes.role[node], subject: () => nodeSubject(outline, node) });
  });

  // The very name first, then the model before its plumbing, then the outer before the inner.
  const wanted = text.trim();
  const tier = ({ name, role }: Match) => (name === wanted ? 0 : role === MODEL_ROLE ? 1 : 2);
  found.sort((a, b) => tier(a) - tier(b) || a.name.length - b.name.length);
  return { best: found.slice(0, most).map((match) => match.subject()), total: found.length };
}
