import { useCallback, useEffect, useState } from "react";
import { groupBy } from "../../state/collections";
import { formatCount, plural } from "../../ui/format";
import { Markdown } from "../../ui/Markdown";
import type { KeptMedia, KeptStep } from "../manifest";
import { readPart, useUnpacked } from "./parts";
import { RunTitle } from "./RunTitle";
import { useSnapshot } from "./state";

const PAGE_SIZE = 12;

function Sample({ part, type, label, name }: { part: string; type: string; label: string; name: string }) {
  const { value: url, error } = useUnpacked(
    useCallback(async () => URL.createObjectURL(new Blob([await readPart(part)], { type })), [part, type]),
  );
  const [isLarge, setLarge] = useState(false);
  useEffect(() => () => void (url && URL.revokeObjectURL(url)), [url]);
  if (!url) return <span className="muted">{error}</span>;
  if (type.startsWith("image/")) {
    return (
      <button
        type="button"
        className="snapshot-image"
        aria-pressed={isLarge}
        title="Enlarge"
        onClick={() => setLarge(!isLarge)}
      >
        <img src={url} alt={name} />
      </button>
    );
  }
  return (
    <figure>
      {/* biome-ignore lint/a11y/useMediaCaption: logged audio has none */}
      <audio controls src={url} aria-label={name} />
      {label && <Markdown text={label} />}
    </figure>
  );
}

function Text({ width, is_cut, cells }: NonNullable<KeptStep["text"]>) {
  const rows = [...groupBy([...cells.keys()], (cell) => String(Math.floor(cell / width)))];
  return (
    <div className="snapshot-text">
      <table>
        <tbody>
          {rows.map(([row, places]) => (
            <tr key={row}>
              {places.map((cell) => (
                <td key={cell}>
                  <Markdown text={cells[cell]} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {is_cut && <p className="muted">The snapshot keeps only the start of this text.</p>}
    </div>
  );
}

function Step({
  tag,
  step: { step, fault, total = 0, samples = [], text },
}: {
  tag: string;
  step: KeptStep;
}) {
  const unreadable = (cause: string, key?: number) => (
    <p key={key} className="muted">
      This could not be read: {cause}.
    </p>
  );
  return (
    <div className="snapshot-samples">
      {fault && unreadable(fault)}
      {text && <Text {...text} />}
      {samples.map((sample, index) =>
        "fault" in sample ? (
          unreadable(sample.fault, index)
        ) : (
          <Sample key={sample.part} {...sample} name={`${tag}, step ${formatCount(step)}, sample ${index}`} />
        ),
      )}
      {total > samples.length && (
        <p className="muted">{plural(total - samples.length, "more sample")} left out</p>
      )}
    </div>
  );
}

function Series({ series: { run, tag, steps, logged_steps } }: { series: KeptMedia }) {
  const [place, setPlace] = useState(steps.length - 1);
  const step = steps.at(place);
  return (
    <div className="snapshot-series">
      <header>
        <RunTitle name={run} />
        {steps.length > 1 && (
          <input
            type="range"
            aria-label={`Step of ${run}`}
            aria-valuetext={step?.step}
            max={steps.length - 1}
            value={place}
            onChange={({ target }) => setPlace(target.valueAsNumber)}
          />
        )}
        {step && <span>Step {formatCount(step.step)}</span>}
        {steps.length < logged_steps && (
          <span className="muted">
            {formatCount(steps.length)} of {plural(logged_steps, "step")} kept
          </span>
        )}
      </header>
      {step && <Step tag={tag} step={step} />}
    </div>
  );
}

/** A page of the items, and a button for the next. */
function usePaged<T>(items: readonly T[], noun: string) {
  const [count, setCount] = useState(PAGE_SIZE);
  const more = items.length > count && (
    <button type="button" className="link" onClick={() => setCount(count + PAGE_SIZE)}>
      Show more ({plural(items.length - count, noun)} left)
    </button>
  );
  return [items.slice(0, count), more] as const;
}

function MediaCard({ all }: { all: readonly KeptMedia[] }) {
  const [listed, more] = usePaged(all, "run");
  const [{ tag }] = all;
  return (
    <section aria-label={tag}>
      <h2>{tag}</h2>
      <div className="snapshot-all-series">
        {listed.map((series) => (
          <Series key={series.run} series={series} />
        ))}
      </div>
      {more}
    </section>
  );
}

export function MediaTab() {
  const { media, shown } = useSnapshot();
  const cards = groupBy(
    media.filter(({ run }) => shown.has(run)),
    ({ kind, tag }) => `${kind} ${tag}`,
  );
  const [listed, more] = usePaged([...cards], "tag");
  return (
    <div className="snapshot-scroller snapshot-prose wide">
      {cards.size === 0 && <p className="muted">None of the chosen runs has media here.</p>}
      {listed.map(([key, all]) => (
        <MediaCard key={key} all={all} />
      ))}
      {more}
    </div>
  );
}
