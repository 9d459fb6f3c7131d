import { useServer } from "../../state/server";
import { CodeExamples, hookExamples } from "../../ui/CodeExamples";
import { FindingList } from "../../ui/Findings";
import { Outlook } from "../../ui/Outlook";
import { Placeholder } from "../../ui/Placeholder";

function examples(root: string): Record<string, string> {
  const folder = JSON.stringify(`${root}/my-run`);
  return {
    ...hookExamples(folder),
    "TensorFlow 2": [
      `with tf.summary.create_file_writer(${folder}).as_default():`,
      "    tf.summary.graph(step.get_concrete_function(x).graph)",
    ].join("\n"),
    "TensorFlow 1": `tf.summary.FileWriter(${folder}, session.graph).flush()`,
    "A frozen graph or a SavedModel": "tensorglass model.pb",
  };
}

/** Says how to log a graph. */
export function NoGraphs({ roots }: { roots: readonly string[] }) {
  const isLoaded = useServer((server) => server.loading?.done === true);
  const findings = useServer((server) => server.findings);
  if (!isLoaded) return <Placeholder title="Reading the logs…" waiting />;

  return (
    <Placeholder title="No graph yet">
      <FindingList findings={findings.filter(({ severity }) => severity === "error")} />
      <Outlook>A graph appears here by itself, as soon as a job logs one.</Outlook>
      <CodeExamples byLibrary={examples(roots.at(0) ?? "logs")} />
    </Placeholder>
  );
}
