import { rmSync } from "node:fs";
import path from "node:path";
import { curve, pointsOf } from "./support/eventFile";
import { BLUE, expect, ORANGE, test } from "./support/fixtures";

const ramp = (count: number, firstStep = 0) => curve(count, (step) => step, firstStep);

test("new points are drawn, the zoom survives them, and other charts are left alone", async ({
  dashboard,
  page,
}) => {
  const busy = dashboard.write("busy", { loss: ramp(100) });
  dashboard.write("idle", { other: ramp(100) });
  await dashboard.open("#zoom=50,150");
  const card = dashboard.card("loss");
  await card.expectPoints(100);
  await expect(page.getByRole("img", { name: "Receiving points" })).toHaveCount(0);
  await expect(page.getByRole("status")).toHaveText("Live");
  busy.append({ loss: ramp(1, 100) });
  await card.expectPoints(101);

  const labels = await card.xLabels();
  dashboard.chartRequests.length = 0;
  for (let points = 101; points < 200; points += 11) {
    busy.append({ loss: ramp(11, points) });
    await card.expectPoints(points + 11);
  }
  await expect(card.legend).toHaveText("busy 150");
  expect(await card.xLabels()).toEqual(labels);
  // From the page's start, one request may still have been queued, and one demanded. The nine appends add none.
  expect(dashboard.chartRequests.filter(({ tag }) => tag === "other").length).toBeLessThanOrEqual(2);
  await expect(dashboard.run("busy").getByRole("img", { name: "Receiving points" })).toBeVisible();
  await expect(dashboard.run("idle").getByRole("img")).toHaveCount(0);
});

test("a chart keeps advancing when points come faster than its replies", async ({ dashboard, page }) => {
  const file = dashboard.write("a", { loss: ramp(1) });
  let inFlight = 0;
  let mostInFlight = 0;
  let written = 1;
  await page.route("**/api/scalars/chart", async (route) => {
    mostInFlight = Math.max(mostInFlight, ++inFlight);
    const response = await route.fetch();
    // Each reply is out of date by the time that it arrives.
    if (written < 6) file.append({ loss: ramp(1, written++) });
    await new Promise((resolve) => setTimeout(resolve, 200));
    inFlight--;
    await route.fulfill({ response });
  });
  await dashboard.open();
  await expect(dashboard.card("loss").root).toHaveAttribute("data-drawn-points", /^[1-5]$/);
  await dashboard.card("loss").expectPoints(6);
  expect(mostInFlight).toBe(1);
  await page.unrouteAll({ behavior: "wait" });
});

test("runs and tags come and go by themselves, and colours stay, even over a reload", async ({
  dashboard,
  page,
}) => {
  dashboard.write("m", { loss: pointsOf(1, 2) });
  await dashboard.open();
  await dashboard.card("loss").expectPoints(2);

  dashboard.write("a", { loss: pointsOf(3), accuracy: pointsOf(4) });
  await dashboard.card("loss").expectPoints(3);
  await dashboard.card("accuracy").expectPoints(1);
  await expect(dashboard.run("m").locator("svg")).toHaveAttribute("stroke", BLUE);

  rmSync(path.join(dashboard.logdir, "m"), { recursive: true });
  await dashboard.card("loss").expectPoints(1);
  await expect(dashboard.run("m")).toHaveCount(0);
  await expect(dashboard.run("a").locator("svg")).toHaveAttribute("stroke", ORANGE);
  await page.reload();
  await expect(dashboard.run("a").locator("svg")).toHaveAttribute("stroke", ORANGE);
});

test("a lost connection is shown, and a restarted server is picked up", async ({ dashboard, page }) => {
  const file = dashboard.write("m", { loss: ramp(10) });
  await dashboard.open("#runs=none&runs=show:m");
  const card = dashboard.card("loss");
  await card.expectPoints(10);

  await dashboard.server?.stop();
  await expect(page.getByRole("alert")).toContainText("Connection lost");
  expect(await card.ink(BLUE)).not.toEqual([]);

  // The new server may give this run the id that "m" had.
  dashboard.write("a", { loss: ramp(500) });
  file.append({ loss: ramp(5, 10) });
  await dashboard.serve();
  await expect(dashboard.run("a")).toBeVisible();
  await card.expectPoints(15);
  await expect(card.legend).toHaveText(["m 14"]);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a hidden tab gives up its stream, and catches up when shown", async ({ dashboard, page }) => {
  const file = dashboard.write("a", { loss: ramp(10) });
  const proxy = await dashboard.serveBehindProxy();
  await page.goto(`${proxy.url}/`);
  await dashboard.card("loss").expectPoints(10);
  await expect.poll(() => proxy.openEventStreams).toBe(1);

  // A headless browser never hides a tab.
  const setHidden = (hidden: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await setHidden(true);
  await expect.poll(() => proxy.openEventStreams).toBe(0);

  file.append({ loss: ramp(5, 10) });
  const served = async () => (await fetch(`${proxy.url}/data/plugin/scalars/scalars?run=a&tag=loss`)).json();
  await expect.poll(served).toHaveLength(15);
  await setHidden(false);
  await dashboard.card("loss").expectPoints(15);
});

test("logs that are not followed are not called live", async ({ dashboard, page }) => {
  dashboard.write("a", { loss: ramp(10) });
  dashboard.serverFlags.push("--reload_interval", "0");
  await dashboard.open();
  await expect(page.getByRole("status")).toHaveText("Loaded once");
});
