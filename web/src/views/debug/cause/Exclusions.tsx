import { type FormEvent, useState } from "react";
import { type Allowance, fetchRows } from "../../../api/debug";
import type { Inspection } from "../data/inspection";
import { Problem } from "../parts";
import { setAllowance } from "../settings";
import { useAttempt } from "../useAttempt";
import { escapeRegex } from "../wording";

/** The same, as an argument of a hook. */
function asOption({ ops, negative_infinity }: Allowance): string {
  const entries = [negative_infinity ? "-inf" : "", ops].filter(Boolean).map((text) => JSON.stringify(text));
  return `allow=[${entries.join(", ")}]`;
}

export function Exclusions({
  inspection: { subject, dump },
  onDone,
}: {
  inspection: Inspection;
  onDone(): void;
}) {
  const [draft, setDraft] = useState(dump.allowance);
  const { attempt, problem } = useAttempt();
  const bad = dump.first_bad;

  /** The server judges it first, so that a bad regex leaves the view as it is. */
  const apply = (allowance: Allowance | null) =>
    attempt(async () => {
      await fetchRows({ ...subject, allowance }, { limit: 1 });
      setAllowance(allowance);
      onDone();
    });
  const exclude = (name: string) =>
    apply({ ...draft, ops: [draft.ops, `^${escapeRegex(name)}$`].filter(Boolean).join("|") });

  function submit(event: FormEvent) {
    event.preventDefault();
    apply(draft);
  }

  return (
    <form className="debug-exclusions" onSubmit={submit}>
      <p>
        Some bad values are meant, such as the -Inf of an attention mask. Exclude them, and the root cause
        becomes the first op that is not explained by them.
      </p>
      {bad && (
        <div className="debug-actions">
          <button type="button" className="outlined" onClick={() => exclude(bad.node)}>
            Exclude {bad.node}
          </button>
          {bad.op && (
            <button type="button" className="outlined" onClick={() => exclude(bad.op)}>
              Exclude every {bad.op}
            </button>
          )}
        </div>
      )}
      <label className="debug-actions">
        <input
          type="checkbox"
          checked={draft.negative_infinity}
          onChange={({ target }) => setDraft({ ...draft, negative_infinity: target.checked })}
        />
        -Inf is never a fault
      </label>
      <label>
        Excluded op names or types (regex)
        <input
          type="text"
          spellCheck={false}
          aria-invalid={problem !== null}
          value={draft.ops}
          onChange={({ target }) => setDraft({ ...draft, ops: target.value })}
        />
      </label>
      <Problem>{problem}</Problem>
      <div className="debug-actions">
        <button type="submit" className="outlined">
          Apply
        </button>
        <button type="button" className="outlined" disabled={!subject.allowance} onClick={() => apply(null)}>
          Reset
        </button>
      </div>
      {(draft.ops !== "" || draft.negative_infinity) && (
        <p className="muted">
          This changes only what the page shows. For the trainer to agree, give its hook{" "}
          <code>{asOption(draft)}</code>.
        </p>
      )}
    </form>
  );
}
