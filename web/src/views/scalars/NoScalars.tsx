import { useServer } from "../../state/server";
import { CodeExamples } from "../../ui/CodeExamples";
import { FindingList } from "../../ui/Findings";
import { Placeholder } from "../../ui/Placeholder";

function examples(root: string): Record<string, string> {
  const folder = JSON.stringify(`${root}/my-run`);
  return {
    PyTorch: [
      "from torch.utils.tensorboard import SummaryWriter",
      `writer = SummaryWriter(${folder})`,
      'writer.add_scalar("loss", loss, step)',
      "writer.flush()",
    ].join("\n"),
    TensorFlow: [
      `with tf.summary.create_file_writer(${folder}).as_default():`,
      '    tf.summary.scalar("loss", loss, step=step)',
    ].join("\n"),
    Keras: `model.fit(x, y, callbacks=[keras.callbacks.TensorBoard(${folder})])`,
  };
}

/** Says why there is no chart, and how to log one. */
export function NoScalars({ roots }: { roots: readonly string[] }) {
  const isLoaded = useServer((server) => server.loading?.done === true);
  const findings = useServer((server) => server.findings);
  const following = useServer((server) => server.catalog?.following);
  if (!isLoaded) return <Placeholder title="Reading the logs…" waiting />;

  return (
    <Placeholder title="No scalars yet">
      <FindingList findings={findings} />
      <p>
        {following
          ? "Charts appear here by themselves, as soon as a job flushes its first scalar."
          : "The logs were loaded once. To see what is logged later, start without --reload_interval 0."}
      </p>
      <CodeExamples byLibrary={examples(roots.at(0) ?? "logs")} />
    </Placeholder>
  );
}
