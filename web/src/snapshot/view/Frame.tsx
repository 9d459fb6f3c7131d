import type { ReactNode, Ref } from "react";
import { formatCount, plural } from "../../ui/format";
import { FullScreenButton } from "../../views/scalars/FullScreenButton";
import type { KeptChart } from "../manifest";

export interface ChartEntry extends KeptChart {
  id: string;
}

interface Props {
  ref?: Ref<HTMLElement>;
  chart: ChartEntry;
  isFullScreen: boolean;
  actions: ReactNode;
  children: ReactNode;
}

export function Frame({ ref, chart: { id, title, reduced }, isFullScreen, actions, children }: Props) {
  return (
    <section ref={ref} className="card" aria-label={title} data-card-tag={title}>
      <header className="card-header">
        <h3 className="clip-start" title={title}>
          <bdi>{title}</bdi>
        </h3>
        <span
          className="card-description muted"
          title={`Reduced: ${plural(reduced.lines, "line")}. Ends, extremes and NaN are kept.`}
        >
          {reduced.lines > 0 && `${formatCount(reduced.rows)} of ${plural(reduced.points, "point")}`}
        </span>
        <div className="card-buttons">
          <div className="card-actions">
            {actions}
            <FullScreenButton id={id} isFullScreen={isFullScreen} />
          </div>
        </div>
      </header>
      {children}
    </section>
  );
}
