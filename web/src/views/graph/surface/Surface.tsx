import { useRef } from "react";
import { useSize } from "../../../ui/useSize";
import { LegendShape, legendExtent } from "../picture/LegendShape";
import { boxElementId, type Look } from "../picture/look";
import { Picture } from "../picture/Picture";
import { Controls } from "./Controls";
import { handleKey } from "./keyboard";
import { Minimap } from "./Minimap";
import { useAutoFraming } from "./useAutoFraming";
import { useCameraTransform } from "./useCameraTransform";
import { useDrawnRegion } from "./useDrawnRegion";
import { usePointer } from "./usePointer";

/** The picture under the camera, with what floats over it. */
export function Surface({ look, isSettled }: { look: Look; isSettled: boolean }) {
  const surface = useRef<HTMLDivElement>(null);
  const { layer, world } = useCameraTransform();
  const viewport = useSize(surface);
  const drawn = useDrawnRegion();
  const pointerHandlers = usePointer(surface, look.exhibit.scene);
  useAutoFraming(look, viewport, isSettled);

  const isDrawn = viewport !== null && drawn !== null;
  const legend = legendExtent(look);
  return (
    <div className="graph-stage">
      <div
        ref={surface}
        className="graph-surface"
        data-graph-surface=""
        data-graph-drawn={isDrawn ? "" : undefined}
        role="tree"
        aria-label="Graph"
        aria-busy={!isSettled}
        aria-activedescendant={look.selectedBox && boxElementId(look.selectedBox)}
        tabIndex={0}
        onKeyDown={(event) => handleKey(event, look)}
        {...pointerHandlers}
      >
        <svg ref={layer} role="none">
          <g ref={world}>{isDrawn && <Picture look={look} {...drawn} />}</g>
        </svg>
      </div>
      <Controls look={look} />
      {legend.width > 0 && (
        <section className="graph-legend graph-overlay" aria-label="Legend">
          <svg role="none" {...legend}>
            <LegendShape look={look} />
          </svg>
        </section>
      )}
      <Minimap look={look} />
      {!isSettled && <p className="graph-busy graph-overlay waiting">Laying out…</p>}
    </div>
  );
}
