import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import "./ui/base.css";
import { App } from "./app/App";
import { hurryShownRuns } from "./state/hurry";
import { resumeHolds } from "./state/jobs";
import { followServer, loadCatalog, useServer } from "./state/server";
import { followViewLinks } from "./state/viewLinks";
import { startWorkspaceSync, useSaved } from "./state/workspaceSync";
import { barsKeepTheirHeight, holdAfterwards } from "./ui/Afterwards";
import { revealCutText } from "./ui/cutText";
import { afterFirstChart } from "./views/scalars/headStart";

loadCatalog();
startWorkspaceSync();
followViewLinks();
resumeHolds();
hurryShownRuns();
revealCutText();

/** The catalog and the notes have usually come with the script. A page without them would only be drawn again. */
const LONGEST_WAIT_MS = 100;

function show(): void {
  clearTimeout(timer);
  for (const stop of subscriptions) stop();
  const element = document.getElementById("root");
  if (!element) return;
  const root = createRoot(element);
  const mountTheRest = holdAfterwards();
  flushSync(() => root.render(<App />));
  const firstChart = afterFirstChart();
  // A bar that grew after the first paint would push the chart down.
  if (barsKeepTheirHeight()) void firstChart.then(mountTheRest);
  else mountTheRest();
  void firstChart.then(followServer);
}

function showIfReady(): void {
  const { catalog, catalogError } = useServer.getState();
  const { views, fetchError } = useSaved.getState();
  if ((catalog || catalogError !== null) && (views || fetchError !== null)) show();
}

const timer = setTimeout(show, LONGEST_WAIT_MS);
const subscriptions = [useServer.subscribe(showIfReady), useSaved.subscribe(showIfReady)];
