/** Code to copy, under the name of the library that it is for. */
export function CodeExamples({ byLibrary }: { byLibrary: Record<string, string> }) {
  return Object.entries(byLibrary).map(([library, code]) => (
    <section key={library}>
      <h3>{library}</h3>
      <pre>{code}</pre>
    </section>
  ));
}

/** Our own hooks, each of which logs scalars and a graph. `folder` is a Python literal. */
export function hookExamples(folder: string): Record<string, string> {
  return {
    PyTorch: `import tensorglass\ntensorglass.torch.watch(model, ${folder})`,
    Keras: `import tensorglass\nmodel.fit(x, y, callbacks=[tensorglass.keras.Callback(${folder})])`,
    Estimator: `import tensorglass\nestimator.train(input_fn, hooks=[tensorglass.estimator.Hook(${folder})])`,
  };
}
