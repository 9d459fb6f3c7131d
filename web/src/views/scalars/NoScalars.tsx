import { useServer } from "../../state/server";
import { CodeExamples, hookExamples } from "../../ui/CodeExamples";
import { FindingList } from "../../ui/Findings";
import { Outlook } from "../../ui/Outlook";
import { Placeholder } from "../../ui/Placeholder";

function examples(root: string): Record<string, string> {
  const folder = JSON.stringify(`${root}/my-run`);
  return {
    "Any training loop": [
      "from tensorglass import SummaryWriter",
      `writer = SummaryWriter(${folder})`,
      'writer.add_scalar("loss", loss, step)',
    ].join("\n"),
    ...hookExamples(folder),
    "TensorFlow 2": [
      `with tf.summary.create_file_writer(${folder}).as_default():`,
      '    tf.summary.scalar("loss", loss, step=step)',
    ].join("\n"),
  };
}

/** Says why there is no chart, and how to log one. */
export function NoScalars({ roots }: { roots: readonly string[] }) {
  const isLoaded = useServer((server) => server.loading?.done === true);
  const findings = useServer((server) => server.findings);
  if (!isLoaded) return <Placeholder title="Reading the logs…" waiting />;

  return (
    <Placeholder title="No scalars yet">
      <FindingList findings={findings} />
      <Outlook>Charts appear here by themselves, as soon as a job flushes its first scalar.</Outlook>
      <CodeExamples byLibrary={examples(roots.at(0) ?? "logs")} />
    </Placeholder>
  );
}
