import { type KeyboardEvent, memo, useCallback, useMemo, useRef } from "react";
import type { Catalog } from "../../api/catalog";
import { useRuns } from "../../state/runs";
import { useServer } from "../../state/server";
import { useSize } from "../../ui/useSize";
import { CardHeader, toggleFullScreen, toggleLogY, togglePin } from "./CardHeader";
import { Chart } from "./chart/Chart";
import { pointCount, type Scene, showsAnything } from "./chart/scene";
import { runsWithTag } from "./data/tags";
import { useCardScene } from "./data/useCardScene";
import { Legend } from "./Legend";
import { LineTable } from "./LineTable";

interface Props {
  catalog: Catalog;
  tag: string;
  /** A card that is out of sight keeps what it has drawn, and fetches nothing. */
  isVisible: boolean;
  isFullScreen?: boolean;
}

const KEY_ACTIONS: Record<string, ((tag: string) => void) | undefined> = {
  f: toggleFullScreen,
  l: toggleLogY,
  p: togglePin,
};

function whyEmpty(scene: Scene): string | null {
  if (showsAnything(scene)) return null;
  if (scene.lines.length === 0) return "The selected runs have no points here.";
  if (scene.xScale.log && !scene.extent) return "A log axis cannot show points at zero or below.";
  return "No points in this range. Double-click to reset the zoom.";
}

export const Card = memo(({ catalog, tag, isVisible, isFullScreen = false }: Props) => {
  const shownRuns = useRuns((state) => state.shown);
  const runs = useMemo(() => runsWithTag(catalog, shownRuns, tag), [catalog, shownRuns, tag]);
  const root = useRef<HTMLElement>(null);
  const chartArea = useRef<HTMLDivElement>(null);
  const size = useSize(chartArea);
  const { scene, section, hiddenSuperseded, error, retry } = useCardScene(tag, runs, size, isVisible);
  // The header already tells of a lost connection, and the curves at hand are still worth reading.
  const showsError = useServer((server) => error !== null && !(server.connectionLost && scene));

  // Tells tests and benchmarks what is on the screen, so it is set by the paint and not by the render.
  const onPainted = useCallback((painted: Scene) => {
    if (painted.lines.length > 0)
      root.current?.setAttribute("data-drawn-points", String(pointCount(painted)));
    else root.current?.removeAttribute("data-drawn-points");
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    if (!event.ctrlKey && !event.metaKey && !event.altKey) KEY_ACTIONS[event.key]?.(tag);
  }

  const emptyReason = scene && whyEmpty(scene);
  return (
    <section ref={root} className="card" aria-label={tag} data-card-tag={tag} onKeyDown={onKeyDown}>
      <CardHeader
        catalog={catalog}
        tag={tag}
        runs={runs}
        hiddenSuperseded={hiddenSuperseded}
        isFullScreen={isFullScreen}
      />
      <div ref={chartArea} className="chart-area">
        {scene && (
          <Chart
            tag={tag}
            scene={scene}
            section={section}
            isFullScreen={isFullScreen}
            onPainted={onPainted}
          />
        )}
        {showsError && (
          <p className="chart-message failed" role="alert">
            This chart could not be fetched: {error}
            <button type="button" className="link" onClick={retry}>
              Retry
            </button>
          </p>
        )}
        {!showsError && !scene && isVisible && <p className="chart-message waiting">Loading…</p>}
        {!showsError && emptyReason && <p className="chart-message">{emptyReason}</p>}
      </div>
      {isFullScreen && scene && <LineTable scene={scene} />}
      {!isFullScreen && size && (
        <Legend
          tag={tag}
          runs={runs}
          widthPx={size.width}
          scene={scene}
          section={section}
          onShowAll={() => toggleFullScreen(tag)}
        />
      )}
    </section>
  );
});
