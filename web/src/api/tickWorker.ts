self.onmessage = ({ data: periodMs }: MessageEvent<number>) => {
  setInterval(() => self.postMessage(null), periodMs);
};
