import { memo, useLayoutEffect, useRef } from "react";
import type { Statistics, TensorEntry } from "../../../api/live";
import { NON_FINITE_KINDS, NonFiniteKey } from "../../../ui/chips";
import { formatCount, formatRounded, formatShape, formatShare } from "../../../ui/format";
import { paintHistogram } from "../../../ui/paintHistogram";
import { useSize } from "../../../ui/useSize";
import type { Scene } from "../picture/painter";

const MEASURES = ["min", "mean", "max", "std"] as const;

/** What stands beside the picture. All of it is of the whole tensor, whatever the zoom. */
export const Figures = memo(function Figures({
  tensor,
  scene,
}: {
  tensor: TensorEntry;
  scene: Scene | null;
}) {
  const { shape, dtype } = scene?.tile ?? tensor;
  const stats = scene?.tile.stats;
  const zeros = stats && shape && stats.zeros / shape.reduce((product, size) => product * size, 1);
  return (
    <div className="live-figures">
      <p
        data-stat="shape"
        data-value={shape?.join(",")}
        title={shape ? `${formatShape(shape)} ${dtype}` : undefined}
      >
        <span data-print>{shape && formatShape(shape)}</span>{" "}
        <span data-print className="muted">
          {dtype}
        </span>
      </p>
      <dl>
        {MEASURES.map((name) => (
          <Figure key={name} name={name} value={stats?.[name]} format={formatRounded} />
        ))}
        <Figure name="zeros" value={zeros} format={formatShare} />
        {stats && <NonFiniteCounts stats={stats} />}
      </dl>
      {scene && <Histogram scene={scene} />}
    </div>
  );
});

interface FigureProps {
  name: string;
  value: number | null | undefined;
  format(value: number): string;
}

function Figure({ name, value, format }: FigureProps) {
  const isKnown = typeof value === "number";
  return (
    <div>
      <dt data-print>{name}</dt>
      <dd data-print data-stat={name} data-value={value} title={isKnown ? String(value) : undefined}>
        {isKnown ? format(value) : "–"}
      </dd>
    </div>
  );
}

function NonFiniteCounts({ stats }: { stats: Statistics }) {
  return NON_FINITE_KINDS.filter((kind) => stats[kind] > 0).map((kind) => (
    <div key={kind} className="live-alarm">
      <dt>
        <NonFiniteKey kind={kind} />
      </dt>
      <dd data-print data-stat={kind} data-value={stats[kind]}>
        {formatCount(stats[kind])}
      </dd>
    </div>
  ));
}

function Histogram({ scene: { tile, colouring, theme } }: { scene: Scene }) {
  const holder = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(holder);
  useLayoutEffect(() => {
    if (canvas.current && size) paintHistogram(canvas.current, size, tile.stats, colouring, theme);
  }, [size, tile, colouring, theme]);

  return (
    <>
      <div ref={holder} className="live-histogram">
        <canvas ref={canvas} role="img" aria-label="Histogram, over the colour bar" />
      </div>
      <p className="live-scale muted">
        {(["low", "high"] as const).map((end) => (
          <span key={end} data-print data-scale={end} data-value={colouring[end]}>
            {formatRounded(colouring[end], 3)}
          </span>
        ))}
      </p>
    </>
  );
}
