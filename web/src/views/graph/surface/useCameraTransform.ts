import { useLayoutEffect, useRef } from "react";
import { useCamera } from "./camera";

const REST_MS = 250;

/**
 * Moves the picture with the camera, outside React. Gives the refs of its `<svg>` and of the group in that.
 * During a pan the browser is asked to move a copy of the pixels, which is quicker but less sharp.
 */
export function useCameraTransform() {
  const layer = useRef<SVGSVGElement>(null);
  const world = useRef<SVGGElement>(null);

  useLayoutEffect(() => {
    let paintedScale = 0;
    let restTimer: number | undefined;
    const setPanning = (isPanning: boolean) =>
      layer.current?.style.setProperty("will-change", isPanning ? "transform" : "auto");

    function follow() {
      const { x, y, scale } = useCamera.getState().frame;
      setPanning(scale === paintedScale);
      clearTimeout(restTimer);
      restTimer = window.setTimeout(() => setPanning(false), REST_MS);

      layer.current?.style.setProperty("transform", `translate(${Math.round(x)}px, ${Math.round(y)}px)`);
      if (scale !== paintedScale) world.current?.setAttribute("transform", `scale(${scale})`);
      paintedScale = scale;
    }
    follow();
    return useCamera.subscribe(follow);
  }, []);
  return { layer, world };
}
