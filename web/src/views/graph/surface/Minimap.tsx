import { type PointerEvent, useEffect, useRef } from "react";
import { mix } from "../colour/inks";
import { clamp, type Extent } from "../layout/geometry";
import type { Look } from "../picture/look";
import { jumpTo, useCamera } from "./camera";
import { centredOn, visibleRect } from "./framing";

const LONGEST_SIDE_PX = 132;
/** A long chain is stretched, or it would be a hairline. */
const SHORTEST_SIDE_PX = 40;

function sizeFor({ width, height }: Extent): Extent {
  const side = (length: number) =>
    Math.round(Math.max((LONGEST_SIDE_PX * length) / Math.max(width, height), SHORTEST_SIDE_PX));
  return { width: side(width), height: side(height) };
}

function paint(canvas: HTMLCanvasElement, { exhibit: { scene }, colouring, inks, selectedBox }: Look): void {
  const size = sizeFor(scene);
  canvas.width = size.width * devicePixelRatio;
  canvas.height = size.height * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context) return;
  context.scale(canvas.width / scene.width, canvas.height / scene.height);
  for (const box of scene.boxes) {
    const colour = box === selectedBox ? inks.accent : colouring.paint(box.item).stroke;
    context.fillStyle = mix(inks.surface, colour, box.isOpen ? 0.15 : 0.8);
    context.fillRect(box.x, box.y, box.width, box.height);
  }
}

function VisiblePart({ scene }: { scene: Extent }) {
  const { frame, viewport } = useCamera();
  const { x, y, width, height } = visibleRect(frame, viewport);
  const percent = (length: number, whole: number) => `${clamp((100 * length) / whole, 0, 100)}%`;
  const inset = [
    percent(y, scene.height),
    percent(scene.width - x - width, scene.width),
    percent(scene.height - y - height, scene.height),
    percent(x, scene.width),
  ];
  return <div className="graph-minimap-window" style={{ inset: inset.join(" ") }} />;
}

export function Minimap({ look }: { look: Look }) {
  const { scene } = look.exhibit;
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    if (canvas.current) paint(canvas.current, look);
  }, [look]);

  function goTo(event: PointerEvent) {
    if (event.type === "pointerdown") event.currentTarget.setPointerCapture(event.pointerId);
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
    const x = scene.width * clamp((event.clientX - left) / width, 0, 1);
    const y = scene.height * clamp((event.clientY - top) / height, 0, 1);
    const { frame, viewport } = useCamera.getState();
    jumpTo(centredOn({ x, y }, frame.scale, viewport));
  }

  return (
    <div className="graph-minimap graph-overlay">
      <div role="img" aria-label="Minimap" style={sizeFor(scene)} onPointerDown={goTo} onPointerMove={goTo}>
        <canvas ref={canvas} />
        <VisiblePart scene={scene} />
      </div>
    </div>
  );
}
