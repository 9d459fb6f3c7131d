import { useEffect, useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { LONGEST_TILE_SIDE, type TensorView } from "../../../api/live";
import { useTheme } from "../../../state/theme";
import type { Size } from "../../../ui/useSize";
import type { CardEntry } from "../choice/cards";
import { shownFrame, useFrames } from "../data/frames";
import { useLiveData } from "../data/store";
import { Stage, WHOLE } from "../picture/camera";
import { chooseColouring } from "../picture/colouring";
import { useLiveSettings } from "../settings";

/** Asks for what a card shows while it is on screen, and gives what has come. */
export function useTile({ workerKey, tensor }: CardEntry, size: Size | null, isVisible: boolean) {
  const { name } = tensor;
  const { mode, window, slice, flat, camera, scaling, colourMap } = useLiveSettings(
    useShallow((settings) => ({
      // A frame is a picture that the user drew, and is shown as it is.
      mode: tensor.source === "frames" ? "value" : settings.mode,
      window: Math.round(settings.window),
      slice: settings.slices.get(name),
      flat: settings.flat.includes(name),
      camera: settings.cameras.get(name) ?? WHOLE,
      scaling: settings.scaling,
      colourMap: settings.colourMap,
    })),
  );
  const frame = useFrames((frames) => (isVisible ? shownFrame(frames, workerKey) : undefined));
  const isPast = useFrames(({ position }) => position !== null);
  const tile = frame?.tiles.get(name);

  const layout = tile?.layout ?? (flat ? null : tensor.layout);
  const [height, width] = [layout?.height, layout?.width];
  const isImage = layout?.kind === "image";
  const stage = useMemo(
    () => (size && height && width ? new Stage({ height, width }, size, isImage) : null),
    [size, height, width, isImage],
  );

  const feed = useLiveData(({ feeds }) => feeds.get(workerKey));
  useEffect(() => {
    if (!feed || !size || !isVisible) return;
    const cells = (side: number) => Math.min(Math.round(side * size.pixelRatio), LONGEST_TILE_SIDE);
    const view: TensorView = {
      name,
      mode,
      window,
      flat,
      slice: slice ?? [],
      region: stage && camera.zoom > 1 ? stage.visible(camera) : null,
      size: [cells(size.height), cells(size.width)],
    };
    return feed.want(view);
  }, [feed, size, isVisible, name, mode, window, flat, slice, stage, camera]);

  const theme = useTheme();
  const peers = scaling === "network" ? frame?.tiles : undefined;
  const colouring = useMemo(
    () => tile && chooseColouring(tile, peers?.values() ?? [], colourMap, theme),
    [tile, peers, colourMap, theme],
  );
  const scene = useMemo(
    () => (tile && colouring && stage ? { tile, colouring, stage, camera, theme } : null),
    [tile, colouring, stage, camera, theme],
  );

  let problem = frame?.problems.get(name);
  if (tile && !stage) problem = "It has no values.";
  if (!tile && isPast) problem ??= "It was not on screen at that time.";
  return { tile, scene, problem, slice, isPast };
}
