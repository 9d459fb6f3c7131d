import { type RefObject, useEffect, useState } from "react";
import { describeError } from "../../../api/http";
import { formatBytes } from "../../../ui/format";
import { Icon } from "../../../ui/Icon";
import { Toggle } from "../../../ui/Toggle";
import { savePng } from "./files";
import { startRecording } from "./recorder";

export function CaptureButtons({ area }: { area: RefObject<HTMLElement | null> }) {
  const [recording, setRecording] = useState<{ stop(): void } | null>(null);
  const [bytes, setBytes] = useState(0);
  const [problem, setProblem] = useState<string | null>(null);
  // Leaving the view saves what there is.
  useEffect(() => recording?.stop, [recording]);

  function start() {
    if (!area.current) return;
    const onEnd = (why: string | null) => {
      setRecording(null);
      setProblem(why);
    };
    setBytes(0);
    setProblem(null);
    try {
      setRecording({ stop: startRecording(area.current, { onProgress: setBytes, onEnd }) });
    } catch (error) {
      onEnd(describeError(error));
    }
  }

  return (
    <div className="toolbar-group live-capture">
      {problem !== null && <span role="alert">{problem}</span>}
      {recording && (
        <span className="muted" data-recorded={bytes}>
          {formatBytes(bytes)}
        </span>
      )}
      <Toggle
        hint={recording ? "Stop, and save the video" : "Record the cards on screen to a video file"}
        pressed={recording !== null}
        onChange={recording?.stop ?? start}
      >
        <Icon name="record" />
        Record
      </Toggle>
      <button
        type="button"
        className="muted"
        title="Save the cards on screen"
        onClick={() => area.current && savePng(area.current, "live")}
      >
        <Icon name="download" />
        Save PNG
      </button>
    </div>
  );
}
