import { useMemo } from "react";
import { useTheme } from "../../../state/theme";
import { colouringOf } from "../colour/colouring";
import { INKS } from "../colour/inks";
import { boxShowing } from "../layout/scene";
import type { Subject } from "../outline/subject";
import { useColourMode, useGraphSettings } from "../settings";
import type { Exhibit } from "../useExhibit";
import { emphasisOf } from "./emphasis";
import type { Look } from "./look";

export function useLook(exhibit: Exhibit, subject: Subject | null): Look {
  const inks = INKS[useTheme()];
  const mode = useColourMode(exhibit.health !== undefined);
  const inputs = useGraphSettings((settings) => settings.tracesInputs);
  const outputs = useGraphSettings((settings) => settings.tracesOutputs);

  const colouring = useMemo(() => colouringOf(mode, exhibit, inks), [mode, exhibit, inks]);
  const emphasis = useMemo(() => {
    const directions = (["inputs", "outputs"] as const).filter(
      (direction) => ({ inputs, outputs })[direction],
    );
    return emphasisOf(exhibit.graph, subject, directions);
  }, [exhibit.graph, subject, inputs, outputs]);
  const selectedBox = subject ? boxShowing(exhibit.scene, subject.item) : undefined;
  return useMemo(
    () => ({ exhibit, inks, colouring, emphasis, selectedBox }),
    [exhibit, inks, colouring, emphasis, selectedBox],
  );
}
