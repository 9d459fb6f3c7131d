import type { Tile } from "../../../api/live";
import { formatCount, formatRounded } from "../../../ui/format";
import { WholeNumberInput } from "../../../ui/WholeNumberInput";
import type { Point } from "../picture/camera";
import { indexOf, valuesAt } from "../picture/cells";
import { chooseSlice } from "../settings";
import { describeMode, formatValue } from "../wording";

interface Props {
  tile: Tile | undefined;
  /** The one asked for, which the tile may not have caught up with. */
  slice: readonly number[] | undefined;
  cursor: Point | null;
  zoom: number;
  /** True if no better tile can be asked for. */
  isFinal: boolean;
}

export function CardFooter({ tile, slice, cursor, zoom, isFinal }: Props) {
  if (!tile) return <footer />;
  const index = cursor && indexOf(tile, cursor);
  const values = cursor && valuesAt(tile, cursor);
  const isPartial = tile.region[2] < tile.layout.height || tile.region[3] < tile.layout.width;
  const notes = [
    `step ${formatCount(tile.step)}`,
    tile.mode !== "value" && describeMode(tile),
    isFinal && isPartial && "only the part that was watched",
    zoom > 1 && `zoom ${formatRounded(zoom, 2)}×`,
    tile.bin > 1 && `extremes of ${tile.bin}×${tile.bin}`,
  ];
  return (
    <footer>
      {index && values ? (
        <span
          className="live-note"
          data-readout
          data-index={index.join(",")}
          data-value={values.join(",")}
          data-exact={tile.bin === 1}
        >
          <span data-print>{`${tile.bin > 1 ? "near " : ""}[${index.join(", ")}] `}</span>
          <b data-print>{values.map((value) => formatValue(value, tile)).join(", ")}</b>
          {tile.bin > 1 && <span data-print className="muted">{` extreme of ${tile.bin}×${tile.bin}`}</span>}
        </span>
      ) : (
        <span className="live-note muted">
          <span data-print>{notes.filter(Boolean).join(" · ")}</span>
        </span>
      )}
      <SliceSteppers tile={tile} slice={isFinal ? tile.slice : slice} isFinal={isFinal} />
    </footer>
  );
}

function SliceSteppers({ tile, slice, isFinal }: Pick<Props, "slice" | "isFinal"> & { tile: Tile }) {
  const axes = tile.layout.slice_axes;
  const chosen = axes.map((axis, place) => Math.min(slice?.[place] ?? 0, tile.shape[axis] - 1));
  return axes.map(
    (axis, place) =>
      tile.shape[axis] > 1 && (
        <span
          key={axis}
          className="live-slice"
          title={`Index along axis ${axis}, from 0 to ${tile.shape[axis] - 1}`}
        >
          <span data-print>axis {axis}:</span>
          <WholeNumberInput
            label={`Index along axis ${axis}`}
            value={chosen[place]}
            disabled={isFinal}
            min={0}
            max={tile.shape[axis] - 1}
            onChange={(index) => chooseSlice(tile.name, chosen.with(place, index))}
          />
        </span>
      ),
  );
}
