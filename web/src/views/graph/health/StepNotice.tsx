import { useEffect, useEffectEvent } from "react";
import { Soundness } from "../../../api/stepGraph";
import { openDump } from "../../../state/debugLink";
import { formatCount, plural } from "../../../ui/format";
import { Icon } from "../../../ui/Icon";
import { revealAlong } from "../actions";
import type { Outline } from "../outline/outline";
import { nodeSubject } from "../outline/subject";
import { chooseStep, setSettings, useGraphSettings } from "../settings";
import type { Health } from "./health";
import { viewOfPath } from "./path";
import { describeAllowance, describeFlaws } from "./wording";

interface Props {
  outline: Outline;
  health: Health;
}

function showPath(outline: Outline, { reply: { path } }: Health, focus: number): void {
  const { groups, ops } = viewOfPath(outline, path.nodes, focus);
  revealAlong(nodeSubject(outline, focus), groups, ops);
}

/** Leads to the path, unless the link or the reader has already chosen what to look at. */
function useArrival(outline: Outline, health: Health): void {
  const isAsked = useGraphSettings(
    ({ graph, through }) => graph === outline.graph.id && through === health.through,
  );
  const arrive = useEffectEvent((focus: number) => {
    const { opened, selected } = useGraphSettings.getState();
    if (opened.length === 0 && selected === null) showPath(outline, health, focus);
  });
  const { focus } = health.reply;
  useEffect(() => {
    if (isAsked && focus !== null) arrive(focus);
  }, [isAsked, focus]);
}

function Verdict({ outline, health }: Props) {
  const { origin, path, step, allowance } = health.reply;
  const allowed = describeAllowance(allowance);
  const isMeasured = health.gravestOf(outline.root) !== Soundness.notMeasured;
  return (
    <p role="status">
      {origin && (
        <>
          {describeFlaws(origin.flaws)} began in <b>{origin.name}</b>
          {origin.step_index !== step.index && ", in an earlier step"}
          {path.nodes.length > 1 && `, and its path runs through ${plural(path.nodes.length, "op")}`}.
        </>
      )}
      {!origin &&
        (isMeasured ? "No tensor of this step is at fault." : "No tensor of this step was measured.")}
      {allowed && ` Allowed: ${allowed}.`}
      {step.tensors_drawn < step.tensors &&
        ` Only ${formatCount(step.tensors_drawn)} of the step's ${formatCount(step.tensors)} tensors are drawn. For another part, come from one of its tensors in Debug.`}
    </p>
  );
}

/** Says where the path begins, and leads to it. */
export function StepNotice({ outline, health }: Props) {
  useArrival(outline, health);
  const { origin, path, step } = health.reply;
  const { dump } = health.subject;

  function goToOrigin() {
    if (origin && !origin.is_drawn) return chooseStep({ dump, index: origin.step_index }, origin.tensor);
    setSettings({ colourMode: "health" });
    showPath(outline, health, path.nodes[0]);
  }

  return (
    <div className={`graph-notice graph-step-notice ${origin ? "error" : "info"}`}>
      {origin && <Icon name="warning" />}
      <Verdict outline={outline} health={health} />
      {origin && (
        <button type="button" className="link" onClick={goToOrigin}>
          {origin.is_drawn ? "Show the path" : "Go to the origin"}
        </button>
      )}
      <button
        type="button"
        className="link"
        onClick={() => openDump(dump, origin?.tensor ?? (step.tensors > 0 ? step.first_tensor : undefined))}
      >
        Open in Debug
      </button>
    </div>
  );
}
