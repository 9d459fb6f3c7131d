import { describeError } from "../../api/http";
import { isBlank, NO_SEARCH } from "../../state/search";
import { formatCount, formatRounded, formatShare, plural } from "../../ui/format";
import { Icon, IconButton } from "../../ui/Icon";
import { fileNameOf, saveFile } from "../../ui/saveFile";
import { groupDigits } from "../../ui/wording";
import { cancelJob, isDone, type Job, resumeJob, stopJob } from "./layout/job";
import { usablePerplexity } from "./layout/tsne";
import { METHODS, useProjector } from "./settings";
import type { Dataset, Pca } from "./useDataset";
import type { Placement } from "./useLayout";

interface Props {
  dataset: Dataset;
  pca: Pca;
  placement: Placement;
  dimensions: number;
  isCompact: boolean;
}

/** Where the layout is not quite what the settings ask for. */
function Caveats({ graph }: Job) {
  const { method, perplexity, umapNeighbours } = useProjector();
  if (!graph) return null;
  const usable = usablePerplexity(perplexity, graph.k);
  return (
    <>
      {!graph.isExact && <span>approximate neighbours</span>}
      {method === "tsne" && usable < perplexity && (
        <span>perplexity {formatRounded(usable, 2)} for so few points</span>
      )}
      {method === "umap" && graph.k + 1 < umapNeighbours && (
        <span>{graph.k + 1} neighbours for so few points</span>
      )}
    </>
  );
}

function JobStatus({ job, title }: { job: Job | null; title: string }) {
  if (!job) return <span>Starting {title}…</span>;
  if (job.error !== null) {
    return (
      <span className="projector-failure" role="alert">
        {title} could not run, so this is PCA. {describeError(job.error)}
        <button type="button" className="link" onClick={cancelJob}>
          Retry
        </button>
      </span>
    );
  }
  const { progress, isStopped, graph } = job;
  if (progress && isDone(job))
    return <span>{`${title} done in ${plural(progress.iterations, "iteration")}`}</span>;
  const waiting = isStopped ? "Stopped, showing PCA" : graph ? "Weighing neighbours" : "Finding neighbours";
  const counted = progress && `${formatCount(progress.iteration)} of ${formatCount(progress.iterations)}`;
  const share = progress ? progress.iteration / progress.iterations : graph ? undefined : job.graphShare;
  return (
    <span className="projector-progress">
      <IconButton
        icon={isStopped ? "play" : "stop"}
        label={`${isStopped ? "Resume" : "Stop"} ${title}`}
        onClick={isStopped ? resumeJob : stopJob}
      />
      <progress aria-label={`Progress of ${title}`} value={share} />
      {counted ? `${isStopped ? "Stopped at" : "Iteration"} ${counted}` : waiting}
    </span>
  );
}

/** A line for each point, in the order of the metadata's lines. */
function savePositions(name: string, positions: Float32Array, dimensions: number): void {
  const lines = Array.from({ length: positions.length / 3 }, (_, point) => {
    const place = [...positions.subarray(3 * point, 3 * point + dimensions)];
    return `${place.map((value) => Number(value.toPrecision(7))).join("\t")}\n`;
  });
  saveFile(new Blob(lines, { type: "text/tab-separated-values" }), `${fileNameOf(name)}.tsv`);
}

/** Says what the picture shows, and how far its layout has come. */
export function Status({ dataset, pca, placement, dimensions, isCompact }: Props) {
  const method = useProjector((settings) => settings.method);
  const search = useProjector((settings) => settings.search);
  const { details, embedding, findings } = dataset;
  const { source, job, positions } = placement;
  const shown = new Set(pca.components.slice(0, dimensions));
  const explained = [...shown].reduce((sum, component) => sum + pca.explained[component], 0);
  const isBusy = job !== null && !isDone(job);
  const fileName = `${embedding.name}-${source === "pca" ? "pca" : method}`;
  return (
    <div className="projector-status" data-projection={isBusy ? "partial" : source}>
      {isCompact && findings.length > 0 && (
        <span className="projector-warning" title={findings.map(({ message }) => message).join("\n")}>
          <Icon name="warning" /> {groupDigits(findings[0].message)}
        </span>
      )}
      {!(isCompact && isBusy) && (
        <span title={details.path}>
          {isCompact
            ? `${formatCount(details.points)} × ${formatCount(details.dimensions)}`
            : `${plural(details.points, "point")} of ${plural(details.dimensions, "dimension")}`}
        </span>
      )}
      {details.bad_points.length > 0 && (
        <span className="projector-warning">
          {formatCount(details.bad_points.length)} not finite, and not shown
        </span>
      )}
      {method === "pca" && (
        <span>{formatShare(Math.min(Number(explained.toFixed(6)), 1))} of the variance</span>
      )}
      {source === "bookmark" && <span>{METHODS[method]} as it was saved</span>}
      {method !== "pca" && source !== "bookmark" && <JobStatus job={job} title={METHODS[method]} />}
      {job && !isCompact && <Caveats {...job} />}
      {isCompact && !isBlank(search) && (
        <button
          type="button"
          className="link"
          title={search.text}
          onClick={() => useProjector.setState({ search: NO_SEARCH })}
        >
          Clear search
        </button>
      )}
      {!isCompact && (
        <IconButton
          icon="download"
          label="Download these coordinates"
          onClick={() => savePositions(fileName, positions, dimensions)}
        />
      )}
    </div>
  );
}
