import { useMemo } from "react";
import type { Mark } from "../../api/attention";
import { useServer } from "../../state/server";
import { withCode } from "../../ui/Findings";
import { plural } from "../../ui/format";
import { Popover } from "../../ui/Popover";
import { RunDot } from "../../ui/RunDot";
import { RunName } from "../../ui/RunName";
import { groupDigits } from "../../ui/wording";
import { useCaptures } from "../scalars/data/captures";
import { useTracedSteps } from "../scalars/data/tracedSteps";
import { KIND_LOOKS, KindIcon } from "./KindIcon";
import { leadsOf } from "./leads";

const MOST_DETAILED = 6;

/** Buttons to what was recorded nearest to a mark. */
export function Leads({ mark, onLeave }: { mark: Mark; onLeave?(): void }) {
  const catalog = useServer((server) => server.catalog);
  const traced = useTracedSteps();
  const captures = useCaptures();
  const leads = useMemo(
    () => (catalog ? leadsOf(mark, catalog, traced, captures) : []),
    [mark, catalog, traced, captures],
  );
  if (!catalog) return null;
  if (leads.length === 0)
    return <span className="attention-lack">This run has no trace, histogram or capture.</span>;
  return leads.map(({ label, open }) => (
    <button
      key={label}
      type="button"
      className="link"
      onClick={() => {
        onLeave?.();
        open();
      }}
    >
      {label}
    </button>
  ));
}

export function keyOf({ run, tag, writer, kind, at }: Mark): string {
  return JSON.stringify([run, tag, writer, kind, String(at.step), at.wallTime]);
}

export function MarkDetails({ mark, onLeave }: { mark: Mark; onLeave?(): void }) {
  return (
    <article className="attention-details">
      <h4>
        <span>
          <KindIcon kind={mark.kind} /> {KIND_LOOKS[mark.kind].title}
        </span>
        <span>
          <RunDot run={mark.run} /> <RunName name={mark.run} />
        </span>
      </h4>
      <p>
        <code>{mark.tag}</code> {groupDigits(mark.message)}.
      </p>
      <p className="attention-fix">{withCode(mark.fix)}</p>
      <div className="attention-leads">
        <Leads mark={mark} onLeave={onLeave} />
      </div>
    </article>
  );
}

export interface Opened {
  marks: readonly Mark[];
  anchor: DOMRect;
}

export function MarksPopover({ marks, anchor, onClose }: Opened & { onClose(): void }) {
  const others = marks.length - MOST_DETAILED;
  return (
    <Popover label="Needs attention" anchor={anchor} widthPx={380} onClose={onClose}>
      {marks.slice(0, MOST_DETAILED).map((mark) => (
        <MarkDetails key={keyOf(mark)} mark={mark} onLeave={onClose} />
      ))}
      {others > 0 && <p className="attention-lack">The Attention tab lists {plural(others, "more mark")}.</p>}
    </Popover>
  );
}
