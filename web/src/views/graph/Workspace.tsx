import { useMemo } from "react";
import { Placeholder } from "../../ui/Placeholder";
import { StepNotice } from "./health/StepNotice";
import { FindingNotice, NoTraceNotice } from "./Notices";
import { findSubject } from "./outline/subject";
import { Panel } from "./panel/Panel";
import { useLook } from "./picture/useLook";
import { useGraphSettings } from "./settings";
import { Surface } from "./surface/Surface";
import { Dock } from "./tables/Dock";
import type { Exhibit } from "./useExhibit";

/** The picture, its panel and its tables, which share one selection. */
export function Workspace({ exhibit, isSettled }: { exhibit: Exhibit; isSettled: boolean }) {
  const { graph, outline, facts, health } = exhibit;
  const selected = useGraphSettings((settings) => settings.selected);
  const subject = useMemo(() => findSubject(outline, facts, selected), [outline, facts, selected]);
  const look = useLook(exhibit, subject);
  return (
    <>
      {health && <StepNotice outline={outline} health={health} />}
      <FindingNotice />
      <NoTraceNotice graph={graph} />
      <div className="graph-workspace">
        {graph.nodeCount > 0 ? (
          <Surface look={look} isSettled={isSettled} />
        ) : (
          <Placeholder title="This graph has no nodes" />
        )}
        <Panel exhibit={exhibit} subject={subject} />
      </div>
      <Dock exhibit={exhibit} subject={subject} />
    </>
  );
}
