/** Code to copy, under the name of the library that it is for. */
export function CodeExamples({ byLibrary }: { byLibrary: Record<string, string> }) {
  return Object.entries(byLibrary).map(([library, code]) => (
    <section key={library}>
      <h3>{library}</h3>
      <pre>{code}</pre>
    </section>
  ));
}
