import type { Worker } from "../../api/live";
import { NO_SEARCH } from "../../state/search";
import { keyOf } from "../../state/workers";
import { CodeExamples, hookExamples } from "../../ui/CodeExamples";
import { Placeholder } from "../../ui/Placeholder";
import { isWatchable } from "./choice/cards";
import { useLiveData } from "./data/store";
import { setSettings } from "./settings";

function examples(root: string): Record<string, string> {
  const folder = JSON.stringify(`${root}/my-run`);
  return {
    ...hookExamples(folder),
    "Any other loop": [
      "import tensorglass",
      `monitor = tensorglass.Monitor(${folder})`,
      'monitor.step(step, tensors={"weights": weights})  # once a step',
    ].join("\n"),
  };
}

/** Says how to publish tensors. */
export function NoWorkers({ roots }: { roots: readonly string[] }) {
  return (
    <Placeholder title="No trainer to watch yet">
      <p>
        A trainer appears here by itself, once it takes a step with one of these. It copies nothing until you
        watch.
      </p>
      <CodeExamples byLibrary={examples(roots.at(0) ?? "logs")} />
    </Placeholder>
  );
}

/** Says why there are workers, but no cards. */
export function NoCards({ shown, hasOffers }: { shown: readonly Worker[]; hasOffers: boolean }) {
  const isLoading = useLiveData(({ catalogues, failures }) =>
    shown.map(keyOf).some((key) => !catalogues.has(key) && !failures.has(key)),
  );
  if (shown.length === 0) {
    return (
      <Placeholder title="No worker is ticked">
        <button type="button" className="outlined" onClick={() => setSettings({ watched: new Map() })}>
          Reset the workers
        </button>
      </Placeholder>
    );
  }
  if (hasOffers) {
    const showAll = () => setSettings({ tensorSearch: NO_SEARCH, tensorRules: [], hiddenSources: [] });
    return (
      <Placeholder title="No tensor is chosen">
        <p>Cards show the tensors that are ticked in the list, and match its search and sources.</p>
        {!shown.every(isWatchable) && (
          <p>Of a trainer that has ended, only the tensors in its last frame are left.</p>
        )}
        <button type="button" className="outlined" onClick={showAll}>
          Show all tensors
        </button>
      </Placeholder>
    );
  }
  if (isLoading) return <Placeholder title="Loading the tensors…" waiting />;
  if (shown.some(isWatchable)) {
    return (
      <Placeholder title="The trainer has published no tensors" waiting>
        <p>
          Hand them to <code>monitor.step(step, tensors=...)</code>, or to <code>publish(name, array)</code>{" "}
          on any hook.
        </p>
      </Placeholder>
    );
  }
  return (
    <Placeholder title="No frame was left" waiting>
      <p>
        A trainer makes frames only while somebody watches. Its tensors appear here as soon as it can be
        watched.
      </p>
    </Placeholder>
  );
}

/** What keeps the workers that are shown from being watched. */
export function Obstacles({
  shown,
  labels,
}: {
  shown: readonly Worker[];
  labels: ReadonlyMap<string, string>;
}) {
  const error = useLiveData((data) => data.error);
  const failures = useLiveData((data) => data.failures);
  if (error !== null) {
    return (
      <p className="live-obstacle" role="alert">
        <b>The server does not answer.</b> These are the last frames that came. This page keeps trying. (
        {error})
      </p>
    );
  }
  return shown.map((worker) => {
    const key = keyOf(worker);
    const reason = worker.cannot_watch ?? failures.get(key);
    return (
      reason && (
        <p key={key} className="live-obstacle" role="alert">
          <b>Cannot watch {labels.get(key)}.</b> {reason}
        </p>
      )
    );
  });
}
