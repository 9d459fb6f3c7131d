import { withEntry } from "../state/collections";
import { type ColourChoice, PALETTE } from "../state/palette";
import { useRuns } from "../state/runs";
import { useSettings } from "../state/settings";
import { useTheme } from "../state/theme";
import { Dialog } from "./Dialog";

export interface ColourTarget {
  name: string;
  /** The swatch that was pressed. */
  anchor: DOMRect;
}

const HEIGHT_PX = 110;

export function ColourPicker({ target, onClose }: { target: ColourTarget; onClose(): void }) {
  const theme = useTheme();
  const current = useRuns((runs) => runs.styles.get(target.name)?.colour);

  function choose(choice: ColourChoice | null) {
    useSettings.setState(({ runColours }) => ({ runColours: withEntry(runColours, target.name, choice) }));
  }

  function chooseAndClose(choice: ColourChoice | null) {
    choose(choice);
    onClose();
  }

  const top = Math.min(target.anchor.bottom, window.innerHeight - HEIGHT_PX);
  return (
    <Dialog
      label={`Colour of ${target.name}`}
      className="colour-picker"
      style={{ top, left: Math.max(target.anchor.left - 130, 4) }}
      onClose={onClose}
    >
      <div>
        {PALETTE.map((colour, index) => (
          <button
            type="button"
            key={colour.name}
            className="colour-chip"
            style={{ background: colour[theme] }}
            aria-label={colour.name}
            title={colour.name}
            aria-pressed={colour[theme] === current}
            onClick={() => chooseAndClose(index)}
          />
        ))}
        <label>
          <input type="color" value={current} onChange={(event) => choose(event.target.value)} /> Other
        </label>
        <button type="button" className="link" onClick={() => chooseAndClose(null)}>
          Default
        </button>
      </div>
    </Dialog>
  );
}
