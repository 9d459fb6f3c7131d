import { IconButton } from "../../ui/Icon";
import { toggleFullScreen } from "./settings";

export function FullScreenButton({ id, isFullScreen }: { id: string; isFullScreen: boolean }) {
  return (
    <IconButton
      icon={isFullScreen ? "close" : "fullScreen"}
      label={isFullScreen ? "Close" : "Full screen"}
      onClick={() => toggleFullScreen(id)}
    />
  );
}
