import type { Catalog, Run } from "../../api/catalog";
import { csvUrl } from "../../api/scalars";
import { toggled } from "../../state/collections";
import { formatCount, plural } from "../../ui/format";
import { Icon, IconButton } from "../../ui/Icon";
import { Toggle } from "../../ui/Toggle";
import { runsWithTag } from "./data/tags";
import { isLogY, resetZoom, useScalarSettings, xZoomOf } from "./settings";

export function togglePin(tag: string): void {
  useScalarSettings.setState(({ pinned }) => ({ pinned: toggled(pinned, tag) }));
}

export function toggleLogY(tag: string): void {
  useScalarSettings.setState(({ logYFlipped }) => ({ logYFlipped: toggled(logYFlipped, tag) }));
}

export function toggleFullScreen(tag: string): void {
  useScalarSettings.setState(({ fullScreenTag }) => ({ fullScreenTag: fullScreenTag === tag ? null : tag }));
}

interface Props {
  catalog: Catalog;
  tag: string;
  runs: readonly Run[];
  hiddenSuperseded: number;
  isFullScreen: boolean;
}

export function CardHeader({ catalog, tag, runs, hiddenSuperseded, isFullScreen }: Props) {
  const isPinned = useScalarSettings((settings) => settings.pinned.includes(tag));
  const logY = useScalarSettings((settings) => isLogY(settings, tag));
  const isZoomed = useScalarSettings(
    (settings) => xZoomOf(settings, tag) !== null || settings.yZooms.has(tag),
  );
  // A tag may be called "constructor".
  const description = Object.hasOwn(catalog.descriptions, tag) ? catalog.descriptions[tag] : "";
  const showsEveryRun = runs.length === runsWithTag(catalog, catalog.runs, tag).length;

  return (
    <header className="card-header">
      <h3 className="clip-start" title={description ? `${tag}\n${description}` : tag}>
        <bdi>{tag}</bdi>
      </h3>
      <span className="card-description muted">{description}</span>
      {hiddenSuperseded > 0 && (
        <button
          type="button"
          className="link card-hint"
          title={`Restarts superseded ${plural(hiddenSuperseded, "point")}. Show them.`}
          onClick={() => useScalarSettings.setState({ superseded: true })}
        >
          {formatCount(hiddenSuperseded)} superseded
        </button>
      )}
      <div className="card-actions">
        {isZoomed && <IconButton icon="reset" label="Reset this zoom" onClick={() => resetZoom(tag)} />}
        <Toggle
          label="Log scale for this chart"
          hint="Log scale for this chart"
          pressed={logY}
          onChange={() => toggleLogY(tag)}
        >
          log
        </Toggle>
        <a
          className="icon-button"
          href={csvUrl(tag, showsEveryRun ? null : runs)}
          download
          aria-label="Download CSV"
          title="Download every point as CSV"
        >
          <Icon name="download" />
        </a>
        <IconButton icon="pin" label="Pin" aria-pressed={isPinned} onClick={() => togglePin(tag)} />
        <IconButton
          icon={isFullScreen ? "close" : "fullScreen"}
          label={isFullScreen ? "Close" : "Full screen"}
          onClick={() => toggleFullScreen(tag)}
        />
      </div>
    </header>
  );
}
