import { useMemo } from "react";
import type { Catalog } from "../../api/catalog";
import { useRuns } from "../../state/runs";
import { Afterwards } from "../../ui/Afterwards";
import { Dialog } from "../../ui/Dialog";
import { HeldBackNotice } from "../../ui/HeldBackNotice";
import { Placeholder } from "../../ui/Placeholder";
import { AttentionNotice } from "../attention/AttentionNotice";
import { ChartDialogs, LossNotice } from "../charts/ChartDialogs";
import { useUserCharts } from "../charts/store";
import type { ViewProps } from "../registry";
import { Card } from "./Card";
import { ChartControls } from "./ChartControls";
import { type CardEntry, cardOfUserChart, cardsOfRuns, listCards } from "./data/cards";
import { useAwaitsLayouts, useLayouts } from "./data/useLayouts";
import { NoMatch, NoRunNotice, NothingLogged, NothingSelected } from "./EmptyStates";
import { CardGrid } from "./grid/CardGrid";
import { findSections, pinnedCards } from "./grid/sections";
import { KindBar } from "./KindBar";
import type { DashboardKind } from "./kinds";
import { StepControl } from "./StepControl";
import { useScalarSettings } from "./settings";
import { Toolbar } from "./Toolbar";
import "./scalars.css";
import "./dashboard.css";

function ofKinds(cards: readonly CardEntry[], kinds: readonly DashboardKind[]): readonly CardEntry[] {
  return kinds.length === 0 ? cards : cards.filter((card) => kinds.includes(card.kind));
}

/** The dashboard: a card for each tag and kind. */
export function ScalarsView({ catalog }: ViewProps) {
  const runs = useRuns((state) => state.shown);
  const search = useScalarSettings((settings) => settings.tagSearch);
  const pinned = useScalarSettings((settings) => settings.pinned);
  const kinds = useScalarSettings((settings) => settings.kinds);
  const fullScreenId = useScalarSettings((settings) => settings.fullScreenId);
  const layouts = useLayouts(catalog);
  const awaitsLayouts = useAwaitsLayouts(layouts);
  const userCharts = useUserCharts((state) => state.charts);

  const logged = useMemo(() => listCards(catalog, layouts.value), [catalog, layouts.value]);
  const all = useMemo(() => [...userCharts.map(cardOfUserChart), ...logged], [userCharts, logged]);
  const ofRuns = useMemo(() => cardsOfRuns(catalog, all, runs), [catalog, all, runs]);
  const shown = useMemo(() => ofKinds(ofRuns, kinds), [ofRuns, kinds]);
  const sections = useMemo(
    () => findSections(shown, pinnedCards(ofRuns, pinned), search),
    [shown, ofRuns, pinned, search],
  );
  const fullScreen = all.find((card) => card.id === fullScreenId);

  function emptyState() {
    if (shown.length > 0) return <NoMatch />;
    if (layouts.isLoading && !layouts.value) return <Placeholder title="Loading…" waiting />;
    if (ofKinds(all, kinds).length === 0) return <NothingLogged roots={catalog.roots} kinds={kinds} />;
    return <NothingSelected anyRun={runs.length > 0} kinds={kinds} />;
  }

  if (awaitsLayouts) return <Placeholder title="Loading…" waiting />;
  if (all.length === 0 && layouts.error === null) return emptyState();
  return (
    <>
      <Toolbar />
      <KindBar all={all} ofSelectedRuns={ofRuns} />
      <HeldBackNotice />
      {layouts.error !== null && (
        <p className="notice" role="alert">
          The custom charts could not be fetched: {layouts.error}
          <button type="button" className="link" onClick={layouts.retry}>
            Retry
          </button>
        </p>
      )}
      {sections.length > 0 && runs.length === 0 && catalog.runs.length > 0 && <NoRunNotice />}
      {sections.length > 0 ? (
        <CardGrid catalog={catalog} sections={sections} isCovered={fullScreen !== undefined} />
      ) : (
        emptyState()
      )}
      <Afterwards>
        {/* It arrives after the cards, which it would push down from above. */}
        <AttentionNotice />
        {fullScreen && <FullScreen catalog={catalog} card={fullScreen} />}
        {!fullScreen && <LossNotice />}
        <ChartDialogs catalog={catalog} />
      </Afterwards>
    </>
  );
}

function FullScreen({ catalog, card }: { catalog: Catalog; card: CardEntry }) {
  return (
    <Dialog
      label={`${card.tag} in full screen`}
      className="full-screen"
      onClose={() => useScalarSettings.setState({ fullScreenId: null })}
    >
      <Card key={card.id} catalog={catalog} card={card} isVisible isFullScreen />
      {(card.kind === "scalars" || card.chart || card.spec) && (
        <div className="toolbar">
          <ChartControls />
          <StepControl />
        </div>
      )}
      <LossNotice />
    </Dialog>
  );
}
