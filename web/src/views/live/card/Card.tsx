import { type KeyboardEvent, memo, useLayoutEffect, useRef, useState } from "react";
import { keyOf } from "../../../state/workers";
import { useSize } from "../../../ui/useSize";
import { type CardEntry, isWatchable } from "../choice/cards";
import { useLiveData } from "../data/store";
import type { Point } from "../picture/camera";
import { Painter, type Scene } from "../picture/painter";
import { CardFooter } from "./CardFooter";
import { CardHeader, toggleEnlarged } from "./CardHeader";
import { Figures } from "./Figures";
import { useSteering } from "./useSteering";
import { useTile } from "./useTile";

const SMALLEST_CURSOR_PX = 7;

interface Props {
  card: CardEntry;
  /** Names the worker, where several are shown. */
  workerLabel: string | undefined;
  isVisible: boolean;
  isEnlarged?: boolean;
  /** True where there is nothing else that the wheel could scroll. */
  ownsWheel: boolean;
}

export const Card = memo(function Card({
  card,
  workerLabel,
  isVisible,
  isEnlarged = false,
  ownsWheel,
}: Props) {
  const { name } = card.tensor;
  const worker = useLiveData(({ workers }) => workers?.find((each) => keyOf(each) === card.workerKey));
  const canAsk = worker !== undefined && isWatchable(worker);
  const picture = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(picture);
  const { tile, scene, problem, slice, isPast } = useTile(card, size, isVisible);
  const { cursor, handlers } = useSteering(picture, name, scene?.stage ?? null, ownsWheel);

  // In the same task as the figures, so that the two always belong to one step.
  const [painter] = useState(() => new Painter());
  useLayoutEffect(() => {
    if (canvas.current && size) painter.paint(canvas.current, size, scene);
  }, [painter, size, scene]);

  useLayoutEffect(() => {
    if (isEnlarged) picture.current?.focus();
  }, [isEnlarged]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "f" && !event.ctrlKey && !event.metaKey) toggleEnlarged(card, isEnlarged);
    else handlers.onKeyDown(event);
  }

  return (
    <section
      className="card live-card"
      aria-label={workerLabel ? `${name} in ${workerLabel}` : name}
      data-tensor={name}
      data-run={worker?.run}
      data-worker={worker?.worker}
      data-state={worker?.state}
      data-step={tile?.step}
      data-mode={tile?.mode}
      data-bin={tile?.bin}
      data-cells={tile?.values.length}
    >
      <CardHeader
        card={card}
        workerLabel={workerLabel}
        run={worker?.run}
        state={worker?.state}
        rank={(tile?.shape ?? card.tensor.shape)?.length ?? 0}
        isEnlarged={isEnlarged}
      />
      <div className="live-card-body">
        <div
          ref={picture}
          className={scene && scene.camera.zoom > 1 ? "live-picture zoomed" : "live-picture"}
          role="application"
          aria-label={`Values of ${name}. Arrow keys read them, and plus and minus zoom.`}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keys zoom and move a cursor
          tabIndex={0}
          {...handlers}
          onKeyDown={onKeyDown}
        >
          <canvas ref={canvas} />
          {scene && cursor && <CursorBox scene={scene} cell={cursor} />}
          {problem !== undefined && <p data-problem>{problem}</p>}
          {isVisible && !tile && problem === undefined && (
            <p className="waiting">
              {canAsk ? "Waiting for the trainer's next step…" : "It is not in the trainer's last frame."}
            </p>
          )}
        </div>
        <Figures tensor={card.tensor} scene={scene} />
      </div>
      <CardFooter
        isFinal={isPast || !canAsk}
        tile={tile}
        slice={slice}
        cursor={cursor}
        zoom={scene?.camera.zoom ?? 1}
      />
    </section>
  );
});

function CursorBox({ scene: { stage, camera }, cell }: { scene: Scene; cell: Point }) {
  const { x, y } = stage.middleOf(camera, cell);
  const cellPx = stage.place(camera).cell;
  const [width, height] = [cellPx.width, cellPx.height].map((side) => Math.max(side, SMALLEST_CURSOR_PX));
  return <div className="live-cursor" style={{ left: x - width / 2, top: y - height / 2, width, height }} />;
}
