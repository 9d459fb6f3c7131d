import { type ReactNode, useState } from "react";
import type { Finding } from "../api/findings";
import { useServer } from "../state/server";
import { Drawer } from "./Dialog";
import { formatCount } from "./format";
import { Icon } from "./Icon";
import { groupDigits } from "./wording";

/** A damaged sweep can have a finding for each of thousands of files. */
const PAGE_SIZE = 100;

/** The server puts commands and code between backticks. */
export function withCode(text: string): ReactNode[] {
  let offset = 0;
  return text.split(/(`[^`]+`)/).map((part, index) => {
    offset += part.length;
    return index % 2 === 0 ? groupDigits(part) : <code key={offset}>{part.slice(1, -1)}</code>;
  });
}

export function FindingList({ findings }: { findings: readonly Finding[] }) {
  const [limit, setLimit] = useState(PAGE_SIZE);
  return (
    <>
      <ul className="findings">
        {findings.slice(0, limit).map((finding) => (
          <li key={`${finding.code}\n${finding.path}\n${finding.message}`} className={finding.severity}>
            <p>
              <span className="severity">{finding.severity}</span> {withCode(finding.message)}
            </p>
            {finding.path && <code>{finding.path}</code>}
            {finding.fix && <p className="muted">{withCode(finding.fix)}</p>}
          </li>
        ))}
      </ul>
      {findings.length > limit && (
        <button type="button" className="outlined" onClick={() => setLimit(limit + PAGE_SIZE)}>
          Show more ({formatCount(findings.length - limit)} left)
        </button>
      )}
    </>
  );
}

export function FindingsButton() {
  const findings = useServer((server) => server.findings);
  const error = useServer((server) => server.findingsError);
  const [open, setOpen] = useState(false);
  // The server lists the gravest first.
  const gravest = findings.at(0)?.severity;

  return (
    <>
      <button type="button" className={`findings-button ${gravest ?? ""}`} onClick={() => setOpen(true)}>
        {gravest && gravest !== "info" && <Icon name="warning" />}
        Findings {findings.length > 0 && <span className="badge">{formatCount(findings.length)}</span>}
      </button>
      {open && (
        <Drawer label="Findings" onClose={() => setOpen(false)}>
          {error !== null && <p role="alert">The findings could not be fetched: {error}</p>}
          {error === null && findings.length === 0 && (
            <p className="muted">Nothing in the logs was missing, skipped or damaged.</p>
          )}
          <FindingList findings={findings} />
        </Drawer>
      )}
    </>
  );
}
