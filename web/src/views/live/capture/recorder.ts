import { saveFile } from "../../../ui/saveFile";
import { useFrames } from "../data/frames";
import { useLiveSettings } from "../settings";
import { fileStem } from "./files";
import { canvasFor, drawPoster } from "./poster";

/** VP8 first, as the cheapest to encode beside a training. Safari has only MP4. */
const FORMATS = [
  { mimeType: "video/webm;codecs=vp8", extension: "webm" },
  { mimeType: "video/webm", extension: "webm" },
  { mimeType: "video/mp4", extension: "mp4" },
];
/** Weights look like noise, which the default rate would smear. */
const BITS_PER_SECOND = 16e6;
/** A recording is held in memory until it is saved. */
const MOST_BYTES = 500e6;
const CHUNK_MS = 500;

interface Listener {
  onProgress(bytes: number): void;
  /** The file is saved by then, if there was anything to save. */
  onEnd(problem: string | null): void;
}

/** Records the cards within `area`, and gives a function that ends the recording and saves it. */
export function startRecording(area: HTMLElement, { onProgress, onEnd }: Listener): () => void {
  const format = FORMATS.find(({ mimeType }) => globalThis.MediaRecorder?.isTypeSupported(mimeType));
  if (!format) throw new Error("This browser cannot record video. Use a current Chrome, Firefox or Safari.");
  const name = `${fileStem(area, "live")}.${format.extension}`;
  const canvas = canvasFor(area);
  drawPoster(canvas, area);
  const stream = canvas.captureStream();
  const recorder = new MediaRecorder(stream, {
    mimeType: format.mimeType,
    videoBitsPerSecond: BITS_PER_SECOND,
  });
  recorder.start(CHUNK_MS);

  let pending = 0;
  const drawSoon = () => {
    cancelAnimationFrame(pending);
    pending = requestAnimationFrame(() => drawPoster(canvas, area));
  };
  // The timer catches scrolling, and keeps the video going while nothing changes.
  const timer = setInterval(drawSoon, CHUNK_MS / 2);
  const subscriptions = [useFrames.subscribe(drawSoon), useLiveSettings.subscribe(drawSoon)];

  const chunks: Blob[] = [];
  let bytes = 0;
  let problem: string | null = null;
  const stop = () => {
    if (recorder.state !== "inactive") recorder.stop();
  };
  recorder.ondataavailable = ({ data }) => {
    chunks.push(data);
    bytes += data.size;
    onProgress(bytes);
    if (bytes < MOST_BYTES) return;
    problem = "The recording reached 500 MB, and was saved. Press Record to begin another.";
    stop();
  };
  recorder.onerror = () => {
    problem = "The browser's video encoder failed. Try a smaller window.";
  };
  recorder.onstop = () => {
    clearInterval(timer);
    for (const unsubscribe of subscriptions) unsubscribe();
    for (const track of stream.getTracks()) track.stop();
    if (bytes > 0) saveFile(new Blob(chunks, { type: format.mimeType }), name);
    onEnd(problem ?? (bytes > 0 ? null : "The recording ended before its first frame. Record for longer."));
  };
  return stop;
}
