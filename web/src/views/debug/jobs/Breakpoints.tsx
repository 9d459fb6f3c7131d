import { type FormEvent, useState } from "react";
import { type Condition, type Job, TESTS } from "../../../api/debugControl";
import { useJobs, viewer } from "../../../state/jobs";
import { keyOf } from "../../../state/workers";
import { plural } from "../../../ui/format";
import { IconButton } from "../../../ui/Icon";
import { Problem } from "../parts";
import { useDebugSettings } from "../settings";
import { useAttempt } from "../useAttempt";
import { describeCondition } from "../wording";
import { setBreakpoint } from "./actions";
import { type Draft, EMPTY_DRAFT, toCondition } from "./draft";
import { canControl, workersIn } from "./scope";

const TEST_NAMES: Record<Condition["test"], string> = {
  non_finite: "Has Inf or NaN",
  min: "Minimum",
  max: "Maximum",
  mean: "Mean",
  std: "Standard deviation",
  norm: "Norm",
  scalar: "Logged scalar",
};

export function Breakpoints({ job, jobs }: { job: Job; jobs: readonly Job[] }) {
  const scope = useDebugSettings((settings) => settings.scope);
  const own = useJobs(({ holds }) => holds.get(keyOf(job))?.breakpoints) ?? [];
  const [isAdding, setIsAdding] = useState(false);
  const { attempt, problem } = useAttempt();
  if (!canControl(job)) return null;

  const workers = workersIn(scope, job, jobs);
  const foreign = (job.debug?.breakpoints ?? [])
    .filter((breakpoint) => breakpoint.viewer !== viewer)
    .map((breakpoint) => ({
      text: describeCondition(breakpoint),
      owner: breakpoint.viewer === null ? "trainer" : "other viewer",
    }));
  const distinct = new Map(foreign.map((entry) => [`${entry.owner} ${entry.text}`, entry]));
  return (
    <section className="debug-breakpoints" aria-label="Breakpoints">
      <h2>
        Breakpoints
        <IconButton
          icon={isAdding ? "minus" : "plus"}
          label="New breakpoint"
          aria-expanded={isAdding}
          onClick={() => setIsAdding(!isAdding)}
        />
      </h2>
      <ul>
        {[...distinct].map(([key, { text, owner }]) => (
          <li key={key}>
            <span>{text}</span>
            <span className="state">{owner}</span>
          </li>
        ))}
        {own.map((condition) => (
          <li key={describeCondition(condition)}>
            <span>{describeCondition(condition)}</span>
            <IconButton
              icon="close"
              label={`Remove: ${describeCondition(condition)}`}
              onClick={() => attempt(() => setBreakpoint(workers, condition, false))}
            />
          </li>
        ))}
      </ul>
      {distinct.size + own.length === 0 && !isAdding && <p className="muted">None is set.</p>}
      <Problem>{problem}</Problem>
      {isAdding && <Form workers={workers} onDone={() => setIsAdding(false)} />}
    </section>
  );
}

function Form({ workers, onDone }: { workers: Job[]; onDone(): void }) {
  const [draft, setDraft] = useState(EMPTY_DRAFT);
  const { attempt, problem } = useAttempt();
  const field = (name: keyof Draft) => ({
    value: draft[name],
    onChange: ({ target }: { target: { value: string } }) => setDraft({ ...draft, [name]: target.value }),
  });

  function submit(event: FormEvent) {
    event.preventDefault();
    attempt(async () => {
      await setBreakpoint(workers, toCondition(draft), true);
      onDone();
    });
  }

  return (
    <form aria-label="New breakpoint" onSubmit={submit}>
      <select aria-label="Test" {...field("test")}>
        {TESTS.map((test) => (
          <option key={test} value={test}>
            {TEST_NAMES[test]}
          </option>
        ))}
      </select>
      {draft.test !== "non_finite" && (
        <div className="debug-actions">
          <input type="text" aria-label="Above" placeholder="above" {...field("above")} />
          or
          <input type="text" aria-label="Below" placeholder="below" {...field("below")} />
        </div>
      )}
      {draft.test !== "scalar" && (
        <select aria-label="Among" {...field("among")}>
          <option value="results">Loss, gradients, weights</option>
          <option value="ops">Every op (slow)</option>
        </select>
      )}
      <input
        type="text"
        aria-label="Names"
        placeholder="Names (regex), or all"
        spellCheck={false}
        {...field("name")}
      />
      <Problem>{problem}</Problem>
      <button type="submit" className="outlined">
        {workers.length > 1 ? `Add to ${plural(workers.length, "worker")}` : "Add"}
      </button>
    </form>
  );
}
