import { useState } from "react";
import { describeError } from "../../../api/http";
import { IconButton } from "../../../ui/Icon";
import { closeAll } from "../actions";
import { download } from "../picture/export";
import type { Look } from "../picture/look";
import { ZOOM_STEP, zoomBy } from "./camera";
import { fitAll } from "./keyboard";

export function Controls({ look }: { look: Look }) {
  const [failure, setFailure] = useState<string | null>(null);

  function save(format: "svg" | "png") {
    setFailure(null);
    download(look, format).catch((error) => setFailure(describeError(error)));
  }

  return (
    <div className="graph-controls graph-overlay">
      <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(ZOOM_STEP)} />
      <IconButton icon="minus" label="Zoom out" onClick={() => zoomBy(1 / ZOOM_STEP)} />
      <IconButton icon="fullScreen" label="Fit the graph" onClick={() => fitAll(look)} />
      <IconButton icon="collapse" label="Close all scopes" onClick={closeAll} />
      {(["svg", "png"] as const).map((format) => (
        <button
          type="button"
          key={format}
          className="muted"
          title={`Download the picture as ${format.toUpperCase()}`}
          onClick={() => save(format)}
        >
          {format.toUpperCase()}
        </button>
      ))}
      {failure !== null && <span role="alert">The export failed: {failure}</span>}
    </div>
  );
}
