import { Drawer } from "./Dialog";

export type HelpTopics = Record<string, [term: string, meaning: string][]>;

export function HelpDrawer({ topics, onClose }: { topics: HelpTopics; onClose(): void }) {
  return (
    <Drawer label="Marks and shortcuts" onClose={onClose}>
      {Object.entries(topics).map(([topic, entries]) => (
        <section key={topic} className="help">
          <h3>{topic}</h3>
          <dl>
            {entries.map(([term, meaning]) => (
              <div key={term}>
                <dt>{term}</dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </Drawer>
  );
}
