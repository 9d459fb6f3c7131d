import { type HealthReply, stepGraphId } from "../../../api/stepGraph";
import { formatCount } from "../../../ui/format";
import { IconButton } from "../../../ui/Icon";
import { WholeNumberInput } from "../../../ui/WholeNumberInput";
import { chooseGraph } from "../settings";

interface Props {
  dump: string;
  index: number;
  /** The step that is on the screen, which lags behind `index` while another loads. */
  shown: Pick<HealthReply["step"], "count" | "label">;
}

/** A dump may have far too many steps to list. What is open and selected stays, to follow an op through them. */
export function StepPicker({ dump, index, shown: { count, label } }: Props) {
  const last = count - 1;
  const goTo = (wanted: number) => chooseGraph(stepGraphId({ dump, index: wanted }));
  return (
    <div className="graph-picker graph-step-picker">
      <span>Step</span>
      <IconButton icon="minus" label="Previous step" disabled={index === 0} onClick={() => goTo(index - 1)} />
      <WholeNumberInput label="Step" value={index} min={0} max={last} onChange={goTo} />
      <IconButton icon="plus" label="Next step" disabled={index >= last} onClick={() => goTo(index + 1)} />
      <span title={label}>
        up to {formatCount(last)}
        {label && ` · ${label}`}
      </span>
    </div>
  );
}
