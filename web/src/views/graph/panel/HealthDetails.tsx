import { useEffect, useMemo, useState } from "react";
import { fetchTensor, type Numeric, type Tensor } from "../../../api/debug";
import { describeError } from "../../../api/http";
import { Soundness } from "../../../api/stepGraph";
import { openDump } from "../../../state/debugLink";
import { useTheme } from "../../../state/theme";
import { formatCount, formatRounded } from "../../../ui/format";
import { soundnessPaint } from "../colour/byHealth";
import { INKS } from "../colour/inks";
import { HealthMark } from "../health/HealthMark";
import { type Health, isAtFault } from "../health/health";
import { describeSoundness, SOUNDNESSES } from "../health/wording";
import { type Item, nodesOf } from "../outline/item";
import type { Outline } from "../outline/outline";
import { nodeSubject } from "../outline/subject";
import { setSettings } from "../settings";
import { Fact, Jump, List } from "./parts";

interface Props {
  outline: Outline;
  health: Health;
}

function Mark({ soundness }: { soundness: number }) {
  const inks = INKS[useTheme()];
  if (soundness <= Soundness.finite) return null;
  return (
    <svg className="graph-health-mark" viewBox="-9 -9 18 18" aria-hidden="true">
      <HealthMark
        x={0}
        y={0}
        soundness={soundness}
        colour={soundnessPaint(soundness, inks).stroke}
        inks={inks}
      />
    </svg>
  );
}

export function NodeSoundness({ outline: { graph }, health, node }: Props & { node: number }) {
  const soundness = health.soundnessOf(node);
  return (
    <>
      <Mark soundness={soundness} />
      {describeSoundness(soundness, graph.nodes.flaws?.[node] ?? 0)}
    </>
  );
}

function TensorFacts({ tensor }: { tensor: Tensor }) {
  const { count, nan, negative_infinity, positive_infinity, min, max } = tensor.health;
  const flaws = Object.entries({ NaN: nan, "−Inf": negative_infinity, "+Inf": positive_infinity })
    .flatMap(([name, amount]) => (amount ? `${formatCount(amount)} ${name}` : []))
    .join(", ");
  const rounded = (value: Numeric) => formatRounded(Number(value), 4);
  const { source } = tensor;
  return (
    <>
      <Fact term="Tensor">
        {tensor.name}
        {tensor.occurrences > 1 && (
          <p className="muted">
            Run {formatCount(tensor.occurrence + 1)} of {formatCount(tensor.occurrences)} in this step
          </p>
        )}
      </Fact>
      {flaws && (
        <Fact term="Bad values">
          {flaws}
          {count !== null && <span className="muted"> of {formatCount(count)}</span>}
        </Fact>
      )}
      {min !== null && max !== null && (
        <Fact term={flaws ? "The rest" : "Values"}>
          {min === max ? rounded(min) : `${rounded(min)} to ${rounded(max)}`}
        </Fact>
      )}
      {source && (
        <Fact term="Source">
          <p title={source.file}>
            {source.file.slice(source.file.lastIndexOf("/") + 1)}:{source.line}
          </p>
          {source.text && <code className="muted">{source.text.trim()}</code>}
        </Fact>
      )}
    </>
  );
}

function FetchedFacts({ health, id }: { health: Health; id: number }) {
  const [reply, setReply] = useState<{ tensor: Tensor } | { error: string } | null>(null);
  useEffect(() => {
    let isWanted = true;
    fetchTensor(health.subject, id).then(
      (tensor) => isWanted && setReply({ tensor }),
      (error) => isWanted && setReply({ error: describeError(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [health, id]);

  if (reply && "tensor" in reply) return <TensorFacts tensor={reply.tensor} />;
  return (
    <Fact term="Tensor">
      {reply ? (
        <p role="alert">It could not be fetched: {reply.error}</p>
      ) : (
        <p className="muted waiting">Loading…</p>
      )}
    </Fact>
  );
}

export function NodeHealth({ outline, health, node }: Props & { node: number }) {
  const soundness = health.soundnessOf(node);
  const tensor = health.tensorOf(node);
  return (
    <>
      <dl>
        <Fact term="Health">
          <NodeSoundness outline={outline} health={health} node={node} />
          <p className="muted">
            {tensor === null ? "The dump has only its name, as an input." : SOUNDNESSES[soundness].meaning}
          </p>
        </Fact>
        {tensor !== null && <FetchedFacts key={tensor} health={health} id={tensor} />}
      </dl>
      {tensor !== null && (
        <div className="graph-actions">
          <button type="button" className="outlined" onClick={() => openDump(health.subject.dump, tensor)}>
            Inspect in Debug
          </button>
          {isAtFault(soundness) && !health.reply.path.nodes.includes(node) && (
            <button
              type="button"
              className="outlined"
              onClick={() => setSettings({ through: tensor, colourMode: "health" })}
            >
              Draw its path
            </button>
          )}
        </div>
      )}
    </>
  );
}

/** How a group's nodes fare, and those of them that are origins or on the path. */
export function GroupHealth({ outline, health, item }: Props & { item: Item }) {
  const { origins, onPath } = useMemo(() => {
    const nodes = nodesOf(item);
    const held = new Set(nodes);
    return {
      origins: nodes.filter((node) => health.soundnessOf(node) === Soundness.origin).sort((a, b) => a - b),
      onPath: health.reply.path.nodes.filter((node) => held.has(node)),
    };
  }, [health, item]);
  const counts = [...health.countsOf(item).entries()].filter(([, count]) => count > 0).reverse();
  const line = (node: number) => (
    <li key={node}>
      <Jump to={nodeSubject(outline, node)}>{outline.graph.nodes.name[node]}</Jump>
      <span>
        <NodeSoundness outline={outline} health={health} node={node} />
      </span>
    </li>
  );
  return (
    <>
      <dl>
        <Fact term="Health">
          {counts.map(([soundness, count]) => (
            <p key={soundness} title={SOUNDNESSES[soundness].meaning}>
              <Mark soundness={soundness} />
              {SOUNDNESSES[soundness].name} <span className="muted">· {formatCount(count)}</span>
            </p>
          ))}
        </Fact>
      </dl>
      <List title="Origins" entries={origins}>
        {line}
      </List>
      <List title="On the path" entries={onPath}>
        {line}
      </List>
    </>
  );
}
