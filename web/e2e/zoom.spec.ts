import type { Page } from "@playwright/test";
import { boundsOf, stretchCount } from "./support/card";
import { curve } from "./support/eventFile";
import { BLUE, eventually, expect, test } from "./support/fixtures";

const RAMPS = { a: curve(1001, (step) => step), b: curve(1001, (step) => 2 * step) };

function zoomIn(page: Page): number[] | undefined {
  return new URLSearchParams(new URL(page.url()).hash.slice(1))
    .get("zoom")
    ?.split(",")
    .map(Number)
    .map(Math.round);
}

for (const ignoreOutliers of [true, false]) {
  test(`a one-step spike shows at every zoom, with outliers clipped: ${ignoreOutliers}`, async ({
    dashboard,
  }) => {
    dashboard.write("a", { loss: curve(100_000, (step) => (step === 61_803 ? 1000 : Math.sin(step))) });
    await dashboard.open(`#smoothing=0.999&ignoreOutliers=${ignoreOutliers}`);
    const card = dashboard.card("loss");
    await card.expectPoints(100_000);

    // Clipped, the spike is marked above the highest ordinary value. Otherwise it is the highest value.
    const tipHeight = ignoreOutliers ? 10 : 16;
    for (let depth = 0; depth < 4; depth++) {
      const labels = await card.xLabels();
      let spikeX = 0;
      await eventually(async () => {
        const tip = (await card.ink(BLUE)).filter(({ y }) => y < tipHeight);
        expect(tip.length).toBeGreaterThan(10);
        expect(boundsOf(tip).width).toBeLessThan(12);
        spikeX = boundsOf(tip).left + boundsOf(tip).width / 2;
        await card.hover({ x: spikeX + 2, y: 10 });
        expect(await card.reading()).toMatchObject({ Step: "61,803", Value: "1000" });
      });
      if (depth === 3) break;
      await card.drag({ x: spikeX - 40, y: 100 }, { x: spikeX + 40, y: 100 });
      await expect.poll(() => card.xLabels()).not.toEqual(labels);
    }

    // About 40 steps are left in the window, and each is a point of its own.
    await card.canvas.press("ArrowRight");
    await expect
      .poll(() => card.reading())
      .toMatchObject({ Step: "61,804", Value: String(Math.sin(61_804)) });
  });
}

test("points get dots once the zoom spreads them out", async ({ dashboard }) => {
  dashboard.write("a", { loss: curve(50_000, () => 1) });
  await dashboard.open("#zoom=20000.5,20010.5");
  const card = dashboard.card("loss");
  await card.expectPoints(50_000);
  const ink = await card.ink(BLUE, [0.4, 1]);
  const dotColumns = ink.map(({ x }) => x).filter((x) => ink.filter((pixel) => pixel.x === x).length >= 3);
  expect(stretchCount(dotColumns)).toBe(10);
});

test("zoom and cursor are linked across cards, until they are unlinked", async ({ dashboard }) => {
  dashboard.write("run", RAMPS);
  await dashboard.open("#smoothing=0");
  const [a, b] = [dashboard.card("a"), dashboard.card("b")];
  await a.expectPoints(1001);
  await b.expectPoints(1001);
  const whole = await b.xLabels();
  const range = [
    { x: await a.placeOf("x", "200"), y: 90 },
    { x: await a.placeOf("x", "400"), y: 90 },
  ] as const;

  await a.hover(range[0]);
  await expect(a.tooltip).toBeVisible();
  const step = Number((await a.reading()).Step);
  await expect(b.legend).toHaveText(`run ${2 * step}`);
  expect(await b.ink(BLUE, [0.7, 1], ".chart-overlay")).not.toEqual([]);

  await a.drag(...range);
  await expect.poll(() => b.xLabels()).toEqual(expect.arrayContaining(["240", "300", "360"]));
  await b.canvas.dblclick();
  await expect.poll(() => a.xLabels()).toEqual(whole);

  await dashboard.button("Link").click();
  await a.drag(...range);
  await expect.poll(() => a.xLabels()).toContain("240");
  expect(await b.xLabels()).toEqual(whole);
  await expect(b.legend).toHaveText("run 2000");
  await dashboard.button("Reset all zooms").click();
  await expect.poll(() => a.xLabels()).toEqual(whole);
});

test("Shift and drag pans, Ctrl and the wheel zoom, and an upright drag zooms the values", async ({
  dashboard,
  page,
}) => {
  dashboard.write("run", RAMPS);
  await dashboard.open("#zoom=200,400");
  const card = dashboard.card("a");
  await card.expectPoints(1001);

  await page.keyboard.down("Shift");
  await card.drag({ x: await card.placeOf("x", "340"), y: 90 }, { x: await card.placeOf("x", "240"), y: 90 });
  await page.keyboard.up("Shift");
  await expect.poll(() => zoomIn(page)).toEqual([300, 500]);

  await card.hover({ x: await card.placeOf("x", "400"), y: 90 });
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -231);
  await page.keyboard.up("Control");
  await expect.poll(() => zoomIn(page)).toEqual([350, 450]);

  await expect.poll(() => card.yLabels()).toContain("360");
  await card.drag(
    { x: 200, y: await card.placeOf("y", "420") },
    { x: 202, y: await card.placeOf("y", "380") },
  );
  await expect.poll(() => card.yLabels()).not.toContain("360");
  expect(await card.yLabels()).toContain("400");
  expect(zoomIn(page)).toEqual([350, 450]);
});

test("the keyboard zooms, pans, resets, pins and opens a card", async ({ dashboard, page }) => {
  dashboard.write("run", RAMPS);
  await dashboard.open();
  const card = dashboard.card("a");
  await card.expectPoints(1001);
  await card.canvas.press("+");
  await expect.poll(() => zoomIn(page)).toEqual([250, 750]);
  await card.canvas.press("Shift+ArrowRight");
  await expect.poll(() => zoomIn(page)?.[0]).toBeGreaterThan(340);
  await card.canvas.press("0");
  await expect.poll(() => zoomIn(page)).toBeUndefined();

  await card.canvas.press("f");
  await expect(dashboard.card("a", page.getByRole("dialog")).canvas).toBeFocused();
  await page.keyboard.press("p");
  await page.keyboard.press("f");
  await expect(dashboard.button("Pinned 1")).toBeVisible();
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("a window without points says so", async ({ dashboard }) => {
  dashboard.write("run", RAMPS);
  await dashboard.open("#zoom=5000,6000");
  await expect(dashboard.card("a").root).toContainText("No points in this range");
});
