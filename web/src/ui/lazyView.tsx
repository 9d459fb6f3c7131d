import { type ComponentType, useEffect, useState } from "react";
import { Placeholder } from "./Placeholder";

/**
 * A component whose code is fetched when it is first shown. React's own `lazy` would then hold it back until
 * its placeholder had been up for 300 ms.
 */
export function lazyView<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  return function LazyView(props: Props) {
    const [outcome, setOutcome] = useState<{ View: ComponentType<Props> } | { error: unknown } | null>(null);
    useEffect(() => {
      load().then(
        (module) => setOutcome({ View: module.default }),
        (error) => setOutcome({ error }),
      );
    }, []);
    if (outcome === null) return <Placeholder title="Loading…" waiting />;
    if ("error" in outcome) throw outcome.error;
    return <outcome.View {...props} />;
  };
}
