import { type HealthReply, stepGraphId } from "../../../api/stepGraph";
import { formatCount } from "../../../ui/format";
import { IconButton } from "../../../ui/Icon";
import { chooseGraph } from "../settings";

interface Props {
  dump: string;
  index: number;
  /** The step that is on the screen, which lags behind `index` while another loads. */
  shown: Pick<HealthReply["step"], "count" | "label">;
}

/** A dump may have far too many steps to list. What is open and selected stays, to follow an op through them. */
export function StepPicker({ dump, index, shown: { count, label } }: Props) {
  function goTo(wanted: number) {
    if (Number.isInteger(wanted) && wanted >= 0 && wanted < count)
      chooseGraph(stepGraphId({ dump, index: wanted }));
  }
  return (
    <div className="graph-picker graph-step-picker">
      <span>Step</span>
      <IconButton icon="minus" label="Previous step" disabled={index === 0} onClick={() => goTo(index - 1)} />
      <input
        type="number"
        aria-label="Step"
        min={0}
        max={count - 1}
        value={index}
        onFocus={(event) => event.target.select()}
        onChange={(event) => goTo(event.target.valueAsNumber)}
      />
      <IconButton
        icon="plus"
        label="Next step"
        disabled={index >= count - 1}
        onClick={() => goTo(index + 1)}
      />
      <span title={label}>
        of 0 to {formatCount(count - 1)}
        {label && ` · ${label}`}
      </span>
    </div>
  );
}
