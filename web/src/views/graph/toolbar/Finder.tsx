import { type KeyboardEvent, useEffect, useId, useMemo, useRef, useState } from "react";
import { formatCount } from "../../../ui/format";
import { reveal } from "../actions";
import { describeSubject, nameOf } from "../layout/captions";
import { findByText } from "../outline/find";
import type { Outline } from "../outline/outline";
import type { Subject } from "../outline/subject";

const MOST_LISTED = 14;

/** Finds a scope or a node by its name or op type. "/" leads here from anywhere in the view. */
export function Finder({ outline }: { outline: Outline }) {
  const [text, setText] = useState("");
  const [isOpen, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  const listId = useId();
  const isListed = isOpen && text.trim() !== "";
  const { best, total } = useMemo(
    () => (isListed ? findByText(outline, text, MOST_LISTED) : { best: [], total: 0 }),
    [outline, text, isListed],
  );

  useEffect(() => {
    const onSlash = (event: globalThis.KeyboardEvent) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    };
    window.addEventListener("keydown", onSlash);
    return () => window.removeEventListener("keydown", onSlash);
  }, []);

  function choose(subject: Subject) {
    reveal(subject);
    setOpen(false);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && best[active]) choose(best[active]);
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    setOpen(true);
    if (best.length > 0)
      setActive((active + (event.key === "ArrowDown" ? 1 : best.length - 1)) % best.length);
  }

  return (
    <div className="graph-finder">
      <input
        ref={input}
        type="search"
        role="combobox"
        aria-label="Find a node"
        placeholder="Find a node"
        spellCheck={false}
        autoComplete="off"
        aria-expanded={isListed}
        aria-controls={listId}
        aria-activedescendant={best[active] && `${listId}-${active}`}
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setActive(0);
          setOpen(true);
        }}
        onFocus={() => setOpen(true)}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      {isListed && (
        <div className="graph-matches">
          <div id={listId} role="listbox" aria-label="Matches">
            {best.map((subject, at) => (
              <div
                key={subject.key}
                id={`${listId}-${at}`}
                role="option"
                tabIndex={-1}
                aria-selected={at === active}
                // Not on a click, which would come after the input's blur has removed the list.
                onPointerDown={() => choose(subject)}
              >
                <span className="clip-start">
                  <bdi>{nameOf(outline.graph, subject)}</bdi>
                </span>
                <span className="muted">{describeSubject(outline.graph, null, subject)}</span>
              </div>
            ))}
          </div>
          {total === 0 && <p className="muted">No name or op type holds these words.</p>}
          {total > best.length && (
            <p className="muted">{formatCount(total - best.length)} more. Add a word to narrow them.</p>
          )}
        </div>
      )}
    </div>
  );
}
