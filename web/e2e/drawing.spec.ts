import { boundsOf, stretchCount } from "./support/card";
import { curve, pointsOf, START_TIME } from "./support/eventFile";
import { BLUE, eventually, expect, test } from "./support/fixtures";

const wave = (step: number) => 1 + Math.sin(step * 1.7) / 10;

test("smoothing is TensorBoard's, with the raw line faint behind it", async ({ dashboard, page }) => {
  dashboard.write("a", { loss: pointsOf(1, 2, 3) });
  await dashboard.open();
  const card = dashboard.card("loss");
  await card.expectPoints(3);
  await expect(card.legend).toHaveText("a 3");
  const inStretch = ({ x }: { x: number }) => x > 900 && x < 910;
  const faint = boundsOf((await card.ink(BLUE, [0.1, 0.3])).filter(inStretch));
  const strong = boundsOf((await card.ink(BLUE)).filter(inStretch));
  expect(faint.top).toBeLessThan(strong.top - 30);

  await card.hover({ x: 1100, y: 20 });
  await expect.poll(() => card.reading()).toMatchObject({ Smoothed: "2.32653", Value: "3", Step: "2" });
  await page.getByLabel("Smoothing weight").fill("0.9");
  await expect.poll(() => card.reading()).toMatchObject({ Smoothed: "2.07011" });
});

test("an outlier is kept out of the scale and marked at its edge", async ({ dashboard }) => {
  dashboard.write("a", { loss: curve(1001, (step) => (step === 500 ? 1000 : wave(step))) });
  await dashboard.open("#smoothing=0");
  const card = dashboard.card("loss");
  await card.expectPoints(1001);
  expect(Math.max(...(await card.yLabels()).map(Number))).toBeLessThan(2);
  const mark = boundsOf((await card.ink(BLUE)).filter(({ y }) => y < 11));
  expect(mark.width).toBeGreaterThan(5);
  expect(Math.abs(mark.left + mark.width / 2 - (await card.placeOf("x", "500")))).toBeLessThan(2);

  await dashboard.button("Clip outliers").click();
  await expect.poll(() => card.yLabels()).toContain("1000");
});

test("NaN and infinities are marked, and harm neither axis nor smoothing", async ({ dashboard, page }) => {
  dashboard.write("a", { loss: pointsOf(1, Number.NaN, Infinity, -Infinity, 2) });
  await dashboard.open();
  const card = dashboard.card("loss");
  await card.expectPoints(5);
  expect(await card.allLabels()).toEqual(expect.arrayContaining(["NaN", "+Inf", "-Inf"]));
  expect((await card.yLabels()).map(Number).every((value) => value >= 1 && value <= 2)).toBe(true);
  const ink = await card.ink(BLUE);
  for (const step of ["0", "1", "2", "3", "4"]) {
    const at = await card.placeOf("x", step);
    expect(ink.filter(({ x }) => Math.abs(x - at) < 5).length).toBeGreaterThan(15);
  }

  await card.canvas.press("Home");
  for (const value of ["1", "NaN", "+Inf", "-Inf", "2"]) {
    await expect.poll(() => card.reading()).toMatchObject({ Value: value });
    await page.keyboard.press("ArrowRight");
  }
  expect(await card.reading()).toMatchObject({ Smoothed: "1.625" });
});

test("the tooltip gives int64 steps and doubles exactly", async ({ dashboard, page }) => {
  const steps = [-1n, 2n ** 31n, 2n ** 53n + 1n, 2n ** 63n - 1n];
  dashboard.write("a", { loss: steps.map((step, index) => ({ step, value: index + 0.1 + 0.2 })) });
  await dashboard.open();
  const card = dashboard.card("loss");
  await card.expectPoints(4);
  await card.canvas.press("End");
  for (const [index, step] of [...steps.entries()].reverse()) {
    const expected = { Step: step.toLocaleString("en-US"), Value: String(index + 0.1 + 0.2) };
    await expect.poll(() => card.reading()).toMatchObject(expected);
    await page.keyboard.press("ArrowLeft");
  }
  expect(await card.reading()).toMatchObject({ Time: "Nov 14 22:13:20", Relative: "0s" });
});

test("one point is visible, and so are ten at one step", async ({ dashboard }) => {
  dashboard.write("a", {
    one: pointsOf(7),
    ten: curve(10, (index) => index).map((point) => ({ ...point, step: 0 })),
  });
  await dashboard.open();
  await dashboard.card("one").expectPoints(1);
  expect(boundsOf(await dashboard.card("one").ink(BLUE)).width).toBeGreaterThanOrEqual(5);

  await dashboard.card("ten").expectPoints(10);
  const ink = await dashboard.card("ten").ink(BLUE);
  const dotRows = ink.map(({ y }) => y).filter((y) => ink.filter((pixel) => pixel.y === y).length >= 3);
  expect(stretchCount(dotRows)).toBe(10);
});

test("a narrow range has distinct labels, and a smoothed constant is flat", async ({ dashboard }) => {
  dashboard.write("a", {
    narrow: curve(13, (step) => 5.5444 + step / 1e4),
    constant: curve(500, () => 1e-4),
  });
  await dashboard.open();
  await dashboard.card("narrow").expectPoints(13);
  const labels = await dashboard.card("narrow").yLabels();
  expect(new Set(labels).size).toBe(labels.length);
  expect(labels).toContain("5.5450");

  await dashboard.card("constant").expectPoints(500);
  const line = boundsOf(await dashboard.card("constant").ink(BLUE, [0.1, 1]));
  expect(line.height).toBeLessThanOrEqual(3);
  expect(line.width).toBeGreaterThan(450);
});

test("the x axis shows steps, time since the start, or the time of day", async ({ dashboard }) => {
  const minutely = curve(61, wave).map((point, minute) => ({ ...point, wallTime: START_TIME + 60 * minute }));
  dashboard.write("a", { loss: minutely });
  await dashboard.open();
  const card = dashboard.card("loss");
  await expect.poll(() => card.xLabels()).toEqual(expect.arrayContaining(["0", "30", "60"]));
  await dashboard.button("Relative").click();
  await expect.poll(() => card.xLabels()).toEqual(expect.arrayContaining(["0s", "30m", "1h"]));
  await dashboard.button("Wall").click();
  await expect.poll(() => card.xLabels()).toEqual(expect.arrayContaining(["Nov 14 22:15", "23:00"]));
});

test("a power law is straight on log scales", async ({ dashboard }) => {
  dashboard.write("a", { loss: curve(10_000, (step) => 1 / step, 1), other: pointsOf(1, 1000) });
  await dashboard.open("#smoothing=0&ignoreOutliers=false");
  const card = dashboard.card("loss");
  await card.expectPoints(10_000);
  await dashboard.button("Log x").click();
  await card.press("Log scale for this chart");
  await eventually(async () => {
    expect(await card.yLabels()).toEqual(expect.arrayContaining(["1e-4", "0.001", "0.01", "0.1", "1"]));
    const ink = await card.ink(BLUE);
    const { left, top, width, height } = boundsOf(ink);
    expect(ink.every(({ x, y }) => Math.abs(y - top - ((x - left) * height) / width) < 5)).toBe(true);
  });
  await expect(dashboard.card("other").root.getByLabel("Log scale")).toHaveAttribute("aria-pressed", "false");
  await dashboard.button("Log y").click();
  await expect(dashboard.card("other").root.getByLabel("Log scale")).toHaveAttribute("aria-pressed", "true");
});

test("a restart is marked, and what it superseded is drawn on request", async ({ dashboard }) => {
  dashboard.write("a", { loss: curve(10, () => 2) });
  dashboard.write("a", { loss: curve(3, () => 1, 5) });
  await dashboard.open("#smoothing=0");
  const card = dashboard.card("loss");
  await card.expectPoints(8);
  const flag = boundsOf((await card.ink(BLUE)).filter(({ y }) => y < 7));
  expect(Math.abs(flag.left - (await card.placeOf("x", "5")))).toBeLessThan(2);
  await card.hover({ x: flag.left, y: await card.placeOf("y", "1.0") });
  await expect(card.tooltip).toContainText("restart");

  await dashboard.button("5 superseded").click();
  await card.expectPoints(13);
  const oldEnd = { x: await card.placeOf("x", "9"), y: await card.placeOf("y", "2.0") };
  expect((await card.ink(BLUE, [0.3, 1])).some(({ x }) => Math.abs(x - oldEnd.x) < 2)).toBe(true);
  await card.hover(oldEnd);
  await expect.poll(() => card.reading()).toMatchObject({ Run: "a (superseded)", Step: "9", Value: "2" });
});

test("a job that goes on in a new file gets a tick, and no flag", async ({ dashboard }) => {
  dashboard.write("a", { loss: curve(5, () => 1) });
  dashboard.write("a", { loss: curve(5, () => 1, 5) });
  await dashboard.open();
  const card = dashboard.card("loss");
  await card.expectPoints(10);
  const lineY = await card.placeOf("y", "1.00");
  const mark = boundsOf((await card.ink(BLUE)).filter(({ y }) => Math.abs(y - lineY) > 8));
  expect(mark).toMatchObject({ left: await card.placeOf("x", "5"), width: 1, height: 5 });
  await card.hover({ x: mark.left, y: lineY });
  await expect(card.tooltip).toContainText("resumed");
});

test("the legend's latest value is the last one logged, even NaN", async ({ dashboard }) => {
  dashboard.write("a", { loss: curve(20_000, (step) => (step % 2 ? Number.NaN : step)) });
  await dashboard.open();
  await expect(dashboard.card("loss").legend).toHaveText("a NaN");
});

test("a loss that climbs at its end stays on the scale", async ({ dashboard }) => {
  dashboard.write("a", {
    loss: curve(30_000, (step) => (step < 28_800 ? wave(step) : (step - 28_750) / 50)),
  });
  await dashboard.open();
  await expect.poll(() => dashboard.card("loss").yLabels()).toContain("20");
});

test("all lines and linked cards are read at the step in focus", async ({ dashboard }) => {
  const digits = (factor: number) => curve(50_000, (step) => (step * factor) % 997);
  dashboard.write("a", { x: digits(101), y: digits(307) });
  dashboard.write("b", { x: digits(211), y: digits(401) });
  await dashboard.open();
  const [x, y] = [dashboard.card("x"), dashboard.card("y")];
  await x.expectPoints(100_000);
  await y.expectPoints(100_000);
  await x.hover({ x: 300, y: 14 });
  await expect(x.tooltip).toBeVisible();
  const { Step } = await x.reading();
  const at = (factor: number) => (Number(Step.replace(",", "")) * factor) % 997;
  await expect(x.tooltip.locator("td:nth-child(4)")).toHaveText([Step, Step]);
  await expect(x.legend).toHaveText([`a ${at(101)}`, `b ${at(211)}`]);
  await expect(y.legend).toHaveText([`a ${at(307)}`, `b ${at(401)}`]);
});

test("concurrent writers each get a line, a name and a look", async ({ dashboard }) => {
  dashboard.write("a", { loss: curve(1500, () => 1) }, "node.71.0");
  dashboard.write("a", { loss: curve(1500, () => 2) }, "node.72.0");
  await dashboard.open();
  const card = dashboard.card("loss");
  await card.expectPoints(3000);
  await expect(card.legend).toHaveText(["a (pid 71) 1", "a (pid 72) 2"]);
  expect(boundsOf(await card.ink(BLUE)).height).toBeLessThan(4);
  expect(stretchCount((await card.ink(BLUE, [0.1, 1])).map(({ y }) => y))).toBe(2);
});

test("a line breaks where its step goes back", async ({ dashboard }) => {
  dashboard.write("a", { loss: [...curve(200, () => 1), ...curve(200, () => 2)] });
  await dashboard.open("#smoothing=0");
  const card = dashboard.card("loss");
  await card.expectPoints(400);
  expect(stretchCount((await card.ink(BLUE, [0.1, 1])).map(({ y }) => y))).toBe(2);
});
