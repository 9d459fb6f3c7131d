import { fetchAnalysis, fetchStructure } from "../../../api/graph";
import { fetchHealth, type RecordedStep, stepGraphId, stepParams } from "../../../api/stepGraph";
import { Facts } from "../data/facts";
import { indexGraph } from "../data/graph";
import type { Study } from "../data/store";
import { useGraphSettings } from "../settings";
import { currentAllowance } from "./allowance";
import { Health } from "./health";

/** What is `shown` keeps its layout if only the verdict differs. Null if the dump changed meanwhile. */
export async function loadStep(step: RecordedStep, shown: Study | null): Promise<Study | null> {
  const id = stepGraphId(step);
  const { through } = useGraphSettings.getState();
  const allowance = currentAllowance();
  const params = stepParams(through, allowance);
  const reply = await fetchHealth(id, params);
  const health = new Health(reply, { dump: step.dump, allowance }, through);
  if (shown?.graph.version === reply.version) return { ...shown, health };

  const [structure, analysis] = await Promise.all([
    fetchStructure(id, params),
    fetchAnalysis(id, [], params),
  ]);
  if (structure.version !== reply.version || analysis.version !== reply.version) return null;
  return { graph: indexGraph(id, structure), facts: new Facts(analysis), baseline: null, health };
}
