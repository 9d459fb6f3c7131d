import { useEffect, useState } from "react";
import { type Attribute, fetchAttributes } from "../../../api/graph";
import { describeError } from "../../../api/http";
import type { Graph } from "../data/graph";
import { Fact } from "./parts";

export function Attributes({ graph, node }: { graph: Graph; node: number }) {
  const [reply, setReply] = useState<{ attributes: Attribute[] } | { error: string } | null>(null);
  useEffect(() => {
    let isWanted = true;
    fetchAttributes(graph.id, node).then(
      (attributes) => isWanted && setReply({ attributes }),
      (error) => isWanted && setReply({ error: describeError(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [graph, node]);

  if (reply === null) return <p className="muted waiting">Loading the attributes…</p>;
  if ("error" in reply) return <p role="alert">The attributes could not be fetched: {reply.error}</p>;
  if (reply.attributes.length === 0) return null;
  return (
    <section aria-label="Attributes">
      <h3>Attributes</h3>
      <dl className="graph-attributes">
        {reply.attributes.map(({ name, value }) => (
          <Fact key={name} term={name}>
            <code>{value}</code>
          </Fact>
        ))}
      </dl>
    </section>
  );
}
