import { useEffect, useMemo, useState } from "react";
import { describeError } from "../../api/http";
import type { Study } from "./data/store";
import { buildScene, type Scene } from "./layout/scene";
import { solver } from "./layout/solver";
import { opennessOf } from "./outline/openness";
import { Outline } from "./outline/outline";
import { Tallies } from "./outline/tally";
import { useGraphSettings } from "./settings";

/** A study as it is on the screen. All parts are of one graph, even while the next is being laid out. */
export interface Exhibit extends Study {
  outline: Outline;
  scene: Scene;
  tallies: Tallies | null;
  baselineTallies: Tallies | null;
}

interface Finished {
  layout: Promise<Scene>;
  scene: Scene;
  study: Study;
}

/** `isSettled` is false while the exhibit lags behind what was opened or closed. */
export function useExhibit(study: Study | null) {
  const inlined = useGraphSettings((settings) => settings.inlined);
  const opened = useGraphSettings((settings) => settings.opened);
  const closed = useGraphSettings((settings) => settings.closed);
  const graph = study?.graph;
  const wanted = useMemo(() => graph && new Outline(graph, inlined), [graph, inlined]);
  const layout = useMemo(() => {
    const isOpen = opennessOf(opened, closed);
    return wanted && buildScene({ outline: wanted, isOpen, solve: (problem) => solver.solve(problem) });
  }, [wanted, opened, closed]);

  const [finished, setFinished] = useState<Finished | null>(null);
  const [error, setError] = useState<string | null>(null);
  useEffect(() => {
    let isWanted = true;
    setError(null);
    if (!layout || !study) return setFinished(null);
    layout.then(
      (scene) => isWanted && setFinished({ layout, scene, study }),
      (failure) => isWanted && setError(describeError(failure)),
    );
    return () => {
      isWanted = false;
    };
  }, [layout, study]);

  const outline = finished?.scene.outline;
  const { facts = null, baseline = null } = finished?.study ?? {};
  const tallies = useMemo(() => (outline && facts ? new Tallies(outline, facts) : null), [outline, facts]);
  const baselineTallies = useMemo(
    () => (outline && baseline ? new Tallies(outline, baseline) : null),
    [outline, baseline],
  );
  const exhibit = useMemo((): Exhibit | null => {
    if (!finished) return null;
    const { scene, study } = finished;
    return { ...study, outline: scene.outline, scene, tallies, baselineTallies };
  }, [finished, tallies, baselineTallies]);
  return { exhibit, isSettled: finished?.layout === layout, error };
}
