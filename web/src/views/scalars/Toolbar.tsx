import { Afterwards } from "../../ui/Afterwards";
import { HelpButton } from "../../ui/HelpButton";
import { IconButton } from "../../ui/Icon";
import { SearchBox } from "../../ui/SearchBox";
import { Toggle } from "../../ui/Toggle";
import { NewChartButton } from "../charts/NewChartButton";
import { ChartControls } from "./ChartControls";
import { HELP_TOPICS } from "./helpTopics";
import { StepControl } from "./StepControl";
import { CARD_SIZES, resetAllZooms, useScalarSettings } from "./settings";

const set = useScalarSettings.setState;

export function Toolbar() {
  return (
    <div className="toolbar">
      <Afterwards>
        <Controls />
      </Afterwards>
    </div>
  );
}

function Controls() {
  const { tagSearch, linked, zoom, xZooms, yZooms, collapsed, cardSize } = useScalarSettings();
  const isZoomed = zoom !== null || xZooms.size > 0 || yZooms.size > 0;
  const nextSize = CARD_SIZES[(CARD_SIZES.indexOf(cardSize) + 1) % CARD_SIZES.length];

  return (
    <>
      <SearchBox label="Search tags" search={tagSearch} onChange={(tagSearch) => set({ tagSearch })} />
      <NewChartButton />
      <ChartControls />
      <StepControl />
      <div className="toolbar-group">
        <Toggle
          hint="Share the zoom and the step cursor among all cards"
          pressed={linked}
          onChange={(linked) => set({ linked, zoom: null, xZooms: new Map() })}
        >
          Link
        </Toggle>
        <IconButton icon="reset" label="Reset all zooms" disabled={!isZoomed} onClick={resetAllZooms} />
        <IconButton
          icon="cards"
          label={`Make cards ${nextSize}`}
          onClick={() => set({ cardSize: nextSize })}
        />
        <IconButton
          icon={collapsed ? "expand" : "collapse"}
          label={collapsed ? "Expand all groups" : "Collapse all groups"}
          onClick={() => set({ collapsed: !collapsed, collapsedFlipped: [] })}
        />
        <HelpButton topics={HELP_TOPICS} />
      </div>
    </>
  );
}
