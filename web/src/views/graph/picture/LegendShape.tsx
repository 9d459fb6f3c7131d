// The legend is SVG, so that an exported picture can carry it.

import { type ReactNode, useId } from "react";
import type { Inks } from "../colour/inks";
import type { Legend } from "../colour/paint";
import { HealthMark } from "../health/HealthMark";
import type { Extent } from "../layout/geometry";
import { abridge, FONT_FAMILY, textWidth } from "../layout/text";
import { type Look, PATH_WIDTH } from "./look";
import { CrossingMark, WarningMark } from "./marks";

const FONT_PX = 11;
const ROW_HEIGHT = 17;
const MARGIN = 8;
const SAMPLE_WIDTH = 24;
const RAMP_WIDTH = 168;
const LONGEST_LABEL = 40;

interface Row {
  label: string;
  hint?: string;
  /** Drawn about y = 0. */
  sample?: ReactNode;
}

function rowsOf({ colouring: { legend, path, spread }, exhibit: { facts }, inks }: Look): Row[] {
  const rows = legend.entries.map(({ label, hint, paint: { fill, stroke, isDashed, soundness } }): Row => {
    const dashes = isDashed ? "3 2" : undefined;
    const sample =
      soundness === undefined ? (
        <rect y={-5} width={17} height={10} rx={2} fill={fill} stroke={stroke} strokeDasharray={dashes} />
      ) : (
        <HealthMark x={8.5} y={0} soundness={soundness} colour={stroke} inks={inks} />
      );
    return { label: abridge(label, LONGEST_LABEL), hint, sample };
  });
  if (path?.edges.size) {
    const sample = <path d="M0 0H17" stroke={path.colour} strokeWidth={PATH_WIDTH} />;
    rows.push({ label: "path of the bad value", sample });
  }
  if (spread && path?.edges.size) {
    rows.push({
      label: "spread off that path",
      sample: <path d="M0 0H17" stroke={spread.colour} strokeWidth={1.2} />,
    });
  }
  if (legend.note) rows.push({ label: legend.note });
  if (facts?.crossingEdges.size) {
    rows.push({ label: "Edge crosses devices", sample: <CrossingMark x={8.5} y={0} inks={inks} /> });
  }
  if (facts?.unhonoured.size) {
    rows.push({ label: "Not on the device asked for", sample: <WarningMark x={8.5} y={0} inks={inks} /> });
  }
  return rows;
}

const rowsAboveEntries = ({ ramp }: Legend) => (ramp ? 3 : 1);

/** Empty, if there is nothing to explain. */
export function legendExtent(look: Look): Extent {
  const { legend } = look.colouring;
  const rows = rowsOf(look);
  if (rows.length === 0 && !legend.ramp) return { width: 0, height: 0 };
  const widths = rows.map(({ label, sample }) => textWidth(label, FONT_PX) + (sample ? SAMPLE_WIDTH : 0));
  return {
    width:
      Math.max(textWidth(legend.title, FONT_PX, true), legend.ramp ? RAMP_WIDTH : 0, ...widths) + 2 * MARGIN,
    height: (rowsAboveEntries(legend) + rows.length) * ROW_HEIGHT + MARGIN,
  };
}

function Ramp({ ramp: { colours, ticks }, inks }: { ramp: NonNullable<Legend["ramp"]>; inks: Inks }) {
  const id = useId();
  const stops = colours.map((colour, at) => ({ colour, offset: at / (colours.length - 1) }));
  return (
    <>
      <linearGradient id={id}>
        {stops.map(({ colour, offset }) => (
          <stop key={offset} offset={offset} stopColor={colour} />
        ))}
      </linearGradient>
      <rect
        y={ROW_HEIGHT - 5}
        width={RAMP_WIDTH}
        height={11}
        rx={2}
        fill={`url(#${id})`}
        stroke={inks.line}
        strokeWidth={0.5}
      />
      {(["start", "middle", "end"] as const).map((anchor, at) => (
        <text key={anchor} x={(at * RAMP_WIDTH) / 2} y={2 * ROW_HEIGHT + 3} textAnchor={anchor}>
          {ticks[at]}
        </text>
      ))}
    </>
  );
}

export function LegendShape({ look }: { look: Look }) {
  const { legend } = look.colouring;
  return (
    <g
      transform={`translate(${MARGIN} ${(MARGIN + ROW_HEIGHT) / 2})`}
      fontFamily={FONT_FAMILY}
      fontSize={FONT_PX}
      fill={look.inks.text}
    >
      <text y={4} fontWeight={600}>
        {legend.title}
      </text>
      {legend.ramp && <Ramp ramp={legend.ramp} inks={look.inks} />}
      {rowsOf(look).map(({ label, hint, sample }, at) => {
        const y = (rowsAboveEntries(legend) + at) * ROW_HEIGHT;
        return (
          <g key={y} transform={`translate(0 ${y})`}>
            {hint && <title>{hint}</title>}
            {sample}
            <text x={sample ? SAMPLE_WIDTH : 0} y={4}>
              {label}
            </text>
          </g>
        );
      })}
    </g>
  );
}
