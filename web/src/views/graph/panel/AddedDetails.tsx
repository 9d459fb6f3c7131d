import { nodeSubject } from "../outline/subject";
import type { Exhibit } from "../useExhibit";
import { CostFacts, Jump, List } from "./parts";
import { Shares } from "./Shares";

export function AddedDetails({ exhibit, name }: { exhibit: Exhibit; name: string }) {
  const { graph, outline, facts, baseline, tallies } = exhibit;
  if (!facts) return null;
  return (
    <>
      <p className="muted">The runtime added this op, so the graph has no box for it.</p>
      <dl>
        <CostFacts
          cost={facts.costOfAdded(name)}
          baseline={baseline?.costOfAdded(name)}
          whole={tallies?.of(outline.root)}
        />
      </dl>
      <Shares facts={facts} shares={facts.addedOps.get(name) ?? []} />
      <List title="Did the work of" entries={facts.analysis.notes.filter(({ by }) => by === name)}>
        {({ node }) => (
          <li key={node}>
            <Jump to={nodeSubject(outline, node)}>{graph.nodes.name[node]}</Jump>
          </li>
        )}
      </List>
    </>
  );
}
