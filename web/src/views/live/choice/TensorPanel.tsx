import { memo } from "react";
import { SOURCES } from "../../../api/live";
import { toggled } from "../../../state/collections";
import { formatCount, plural } from "../../../ui/format";
import { SearchBox } from "../../../ui/SearchBox";
import { Toggle } from "../../../ui/Toggle";
import { setSettings, useLiveSettings } from "../settings";
import type { CardEntry } from "./cards";
import { TensorTree } from "./TensorTree";
import type { Choice } from "./useChoice";

interface Props {
  offers: readonly CardEntry[];
  choice: Choice;
}

export const TensorPanel = memo(function TensorPanel({ offers, choice: { names, ticked } }: Props) {
  const search = useLiveSettings((settings) => settings.tensorSearch);
  const hidden = useLiveSettings((settings) => settings.hiddenSources);
  const sources = SOURCES.filter((source) => offers.some(({ tensor }) => tensor.source === source));
  return (
    <>
      <div className="live-choice">
        <SearchBox
          label="Search tensors"
          search={search}
          onChange={(tensorSearch) => setSettings({ tensorSearch })}
        />
        <fieldset className="live-sources" aria-label="Sources">
          {sources.map((source) => (
            <Toggle
              key={source}
              hint={`Show the ${source}`}
              pressed={!hidden.includes(source)}
              onChange={() => setSettings({ hiddenSources: toggled(hidden, source) })}
            >
              {source}
            </Toggle>
          ))}
        </fieldset>
        <div className="live-count">
          <span className="muted">
            {formatCount(ticked.size)} of {plural(names.length, "tensor")}
          </span>
          <button type="button" className="link" onClick={() => setSettings({ tensorRules: [] })}>
            All
          </button>
          <button
            type="button"
            className="link"
            onClick={() => setSettings({ tensorRules: [{ path: "", shown: false }] })}
          >
            None
          </button>
        </div>
      </div>
      <TensorTree names={names} ticked={ticked} />
    </>
  );
});
