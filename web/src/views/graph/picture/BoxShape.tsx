import { memo } from "react";
import { mix } from "../colour/inks";
import { type Band, openFill, type Paint } from "../colour/paint";
import { HealthMark } from "../health/HealthMark";
import { describeItem } from "../layout/captions";
import type { SceneBox } from "../layout/scene";
import { HANDLE_WIDTH, HEADER_HEIGHT, LONGEST_LABEL } from "../layout/sizes";
import { abridge, DETAIL_PX, fitText, LABEL_PX, textWidth } from "../layout/text";
import { withoutNamespace } from "../outline/labels";
import { boxElementId, FADED_OPACITY, type Look } from "./look";
import { WarningMark } from "./marks";

const TEXT_MARGIN = 9;
const BAND_HEIGHT = 3.5;
const STACK_OFFSET = 3;

interface Props {
  box: SceneBox;
  look: Look;
  hasText: boolean;
}

/** The kind of box and the colouring's caption, or just the caption where both do not fit. */
function detailOf(description: string, caption: string | undefined, room: number): string {
  const both = [description, caption].filter(Boolean).join(" · ");
  return fitText(textWidth(both, DETAIL_PX) <= room ? both : caption || description, DETAIL_PX, room);
}

function Words({ box, look, paint }: { box: SceneBox; look: Look; paint: Paint }) {
  const { item, isOpen, width } = box;
  const isGroup = item.kind !== "op";
  const label = abridge(item.label, LONGEST_LABEL);
  const left = isGroup ? HANDLE_WIDTH + 3 : TEXT_MARGIN;
  const detailLeft = isOpen ? left + textWidth(label, LABEL_PX, true) + TEXT_MARGIN : left;
  const description = describeItem(look.exhibit.graph, item);
  const isRepetition = withoutNamespace(description) === item.label;
  const detail = detailOf(isRepetition ? "" : description, paint.caption, width - detailLeft - 5);
  const closedY = detail === "" ? 22 : 15;
  return (
    <g fill={look.inks.text}>
      <text x={left} y={isOpen ? 16 : closedY} fontSize={LABEL_PX} fontWeight={isGroup ? 600 : 400}>
        {label}
      </text>
      <text x={detailLeft} y={isOpen ? 16 : 28} fontSize={DETAIL_PX} fillOpacity={0.78}>
        {detail}
      </text>
    </g>
  );
}

/** Fills the top of an open box, within its rounded outline. */
function titleBar(width: number): string {
  return `M.5 ${HEADER_HEIGHT}V6Q.5 .5 6 .5H${width - 6}q5.5 0 5.5 5.5V${HEADER_HEIGHT}Z`;
}

function Handle({ box, colour }: { box: SceneBox; colour: string }) {
  const height = box.isOpen ? HEADER_HEIGHT : box.height;
  const y = height / 2;
  return (
    <g data-handle="">
      <rect width={HANDLE_WIDTH + 2} height={height} fill={colour} fillOpacity={0} rx={6} />
      <path d={`M8 ${y}h8${box.isOpen ? "" : `M12 ${y - 4}v8`}`} stroke={colour} strokeWidth={1.4} />
    </g>
  );
}

function Bands({ bands, y, width }: { bands: readonly Band[]; y: number; width: number }) {
  const inset = 5;
  const scale = (width - 2 * inset) / bands.reduce((sum, { weight }) => sum + weight, 0);
  let right = inset;
  return bands.map(({ colour, weight }) => {
    const x = right;
    right += weight * scale;
    return <rect key={x} x={x} y={y - BAND_HEIGHT} width={right - x} height={BAND_HEIGHT} fill={colour} />;
  });
}

export const BoxShape = memo(function BoxShape({ box, look, hasText }: Props) {
  const { item, isOpen, width, height } = box;
  const { inks, exhibit } = look;
  const paint = look.colouring.paint(item);
  const isGroup = item.kind !== "op";
  const isSelected = box === look.selectedBox;
  const outline = {
    width,
    height,
    rx: isGroup ? 6 : 3,
    fill: isOpen ? openFill(paint, inks) : paint.fill,
    stroke: isOpen ? mix(inks.surface, paint.stroke, 0.7) : paint.stroke,
    strokeDasharray: paint.isDashed ? "4 3" : undefined,
  };
  const sheets = !isOpen && item.kind === "stack" ? [2 * STACK_OFFSET, STACK_OFFSET] : [];
  const holdsUnhonoured = !isOpen && (exhibit.tallies?.of(item).unhonoured ?? 0) > 0;

  return (
    <g
      id={boxElementId(box)}
      data-box={box.id}
      role="treeitem"
      aria-label={item.name}
      aria-expanded={isGroup ? isOpen : undefined}
      aria-selected={isSelected}
      transform={`translate(${box.x} ${box.y})`}
      opacity={look.emphasis.fadesItem(item) ? FADED_OPACITY : undefined}
    >
      {!isOpen && <title>{item.name}</title>}
      {sheets.map((offset) => (
        <rect key={offset} {...outline} x={offset} y={offset} />
      ))}
      <rect className="body" {...outline} />
      {isOpen && <path d={titleBar(width)} fill={mix(inks.surface, paint.stroke, 0.16)} />}
      {!isOpen && paint.bands && <Bands bands={paint.bands} y={height - 0.5} width={width} />}
      {isSelected && (
        <rect
          x={-3}
          y={-3}
          width={width + 6}
          height={height + 6}
          rx={outline.rx + 3}
          fill="none"
          stroke={inks.accent}
          strokeWidth={2}
        />
      )}
      {hasText && <Words box={box} look={look} paint={paint} />}
      {hasText && isGroup && <Handle box={box} colour={inks.text} />}
      {paint.soundness !== undefined && (
        <HealthMark x={width - 2} y={1} soundness={paint.soundness} colour={paint.stroke} inks={inks} />
      )}
      {holdsUnhonoured && <WarningMark x={width - 2} y={1} inks={inks} />}
    </g>
  );
});
