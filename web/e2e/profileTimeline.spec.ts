// Moving about the timeline, on a trace whose times are known.

import { sliceColour } from "../src/views/profile/colours";
import { hostEvent, writeTrace } from "./support/chromeTrace";
import { test as base, eventually, expect } from "./support/fixtures";
import { TimelinePage } from "./support/timelinePage";

const test = base.extend<{ timeline: TimelinePage }>({
  timeline: ({ page }, use) => use(new TimelinePage(page)),
});

test("the mouse zooms at the pointer, pans, and reaches single nanoseconds", async ({
  dashboard,
  timeline,
  page,
}) => {
  writeTrace(dashboard.logdir);
  await dashboard.open();
  const before = await timeline.pointOf("backward");
  const gap = async () => (await timeline.pointOf("backward")).x - (await timeline.pointOf("aten::mm")).x;
  const gapBefore = await gap();
  // The slice's start is eight pixels before the point.
  await page.mouse.move(before.x - 8, before.y);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await expect.poll(gap).toBeGreaterThan(1.3 * gapBefore);
  const zoomed = await timeline.pointOf("backward");
  expect(Math.abs(zoomed.x - before.x)).toBeLessThanOrEqual(2);

  await timeline.drag(zoomed, { x: zoomed.x - 60, y: zoomed.y });
  await expect
    .poll(async () => Math.abs((await timeline.pointOf("backward")).x - zoomed.x + 60))
    .toBeLessThan(2);
  await expect(timeline.slice).toBeHidden();

  const backward = await timeline.pointOf("backward");
  await page.mouse.dblclick(backward.x, backward.y);
  await timeline.expectWindow(500_000, 1_000_000);

  await timeline.finder.fill("aten::view");
  await timeline.finder.press("Enter");
  await timeline.expectSelected("aten::view", "1.470 ms");
  await expect(timeline.fact("Duration")).toHaveText("3 ns");
  await timeline.slice.getByRole("button", { name: "Zoom to it" }).click();
  await expect
    .poll(() => timeline.texts(timeline.ruler))
    .toEqual(expect.arrayContaining(["+999 ns", "+1 µs", "+1.001 µs"]));
  await expect.poll(() => timeline.texts()).toContain("aten::view");
});

test("W, A, S and D move the window, but not while one types", async ({ dashboard, timeline, page }) => {
  writeTrace(dashboard.logdir);
  await dashboard.open("#view=profile&window=900000,1100000");
  await timeline.pointOf("ProfilerStep#2");
  await timeline.finder.pressSequentially("wasd");
  await expect.poll(() => timeline.setting("findSlice")).toBe("wasd");
  await timeline.expectWindow(900_000, 1_100_000);
  await timeline.finder.press("Escape");

  async function hold(key: string, until: () => boolean) {
    await page.keyboard.down(key);
    await expect.poll(until, { intervals: [20] }).toBe(true);
    await page.keyboard.up(key);
  }
  await hold("d", () => timeline.window().begin > 1_000_000);
  expect(Math.abs(timeline.window().length - 200_000)).toBeLessThanOrEqual(2);
  await hold("a", () => timeline.window().begin < 800_000);
  await hold("w", () => timeline.window().length < 50_000);
  await hold("s", () => timeline.setting("window") === null);
});

test("a slice tells its times and arguments, and keys lead to its neighbours", async ({
  dashboard,
  timeline,
  page,
}) => {
  writeTrace(dashboard.logdir);
  await dashboard.open();
  const point = await timeline.pointOf("aten::mm");
  await page.mouse.move(point.x, point.y);
  await expect(page.getByRole("tooltip")).toContainText(/aten::mm.*200 µs/);
  await timeline.click("aten::mm");
  await timeline.expectSelected("aten::mm", "150 µs");
  await expect(timeline.fact("Duration")).toHaveText("200 µs");
  await expect(timeline.fact("Self time")).toHaveText("180 µs (90%)");
  await expect(timeline.fact("Input shapes")).toContainText(/8.*64.*64.*32/);
  await expect(timeline.fact("Parent")).toContainText("forward");
  await expect(timeline.fact("note")).toHaveText("first layer");

  const moves = [
    ["ArrowRight", "aten::relu"],
    ["ArrowUp", "forward"],
    ["ArrowDown", "aten::mm"],
    ["ArrowUp", "forward"],
    ["ArrowRight", "backward"],
    ["ArrowLeft", "forward"],
  ];
  for (const [key, name] of moves) {
    await page.keyboard.press(key);
    await timeline.expectSelected(name);
  }
  await page.keyboard.press("f");
  await timeline.expectWindow(50_000, 550_000);

  await timeline.click("gemm_kernel");
  await timeline.fact("Launched by").getByRole("button").click();
  await timeline.expectSelected("cudaLaunchKernel", "200 µs");
  await page.keyboard.press("]");
  await timeline.expectSelected("gemm_kernel", "300 µs");
  await page.keyboard.press("[");
  await timeline.expectSelected("cudaLaunchKernel", "200 µs");

  await timeline.click("on the GPU");
  await expect(timeline.fact("Self time")).toHaveText("Not counted in any total");
  await expect(timeline.tracks.getByText("not counted")).toHaveCount(1);
  await page.keyboard.press("Escape");
  await expect(timeline.slice).toBeHidden();
});

test("a range sums the parts of slices in it, on all tracks or on some", async ({
  dashboard,
  timeline,
  page,
}) => {
  writeTrace(dashboard.logdir);
  await dashboard.open("#view=profile&range=250000,425000");
  await expect
    .poll(() => timeline.totals())
    .toEqual([
      ["gemm_kernel", "1", "125 µs", "125 µs"],
      ["aten::mm", "1", "100 µs", "100 µs"],
      ["forward", "1", "175 µs", "50 µs"],
      ["aten::relu", "1", "25 µs", "25 µs"],
      ["ProfilerStep#1", "1", "175 µs", "0 ns"],
    ]);

  const [first, second] = [await timeline.pointOf("forward"), await timeline.pointOf("backward", 1)];
  const kernel = await timeline.pointOf("gemm_kernel");
  await page.keyboard.down("Shift");
  await timeline.drag({ x: first.x, y: kernel.y }, { x: second.x + 150, y: kernel.y });
  await page.keyboard.up("Shift");
  await expect(timeline.range.getByRole("heading")).toContainText("of 1 track");
  await expect.poll(() => timeline.totals()).toEqual([["gemm_kernel", "2", "800 µs", "800 µs"]]);

  const y = ((await timeline.ruler.boundingBox())?.y ?? 0) + 10;
  await timeline.drag({ x: second.x, y }, { x: first.x, y });
  await expect(timeline.range.getByRole("heading")).toContainText("of all tracks");
  await expect.poll(() => timeline.totals()).toContainEqual(["aten::mm", "2", "400 µs", "360 µs"]);

  await timeline.click("Step 2 · 1 ms");
  await expect.poll(() => timeline.setting("range")).toBe("1000000,2000000");
  await expect.poll(() => timeline.totals()).toContainEqual(["aten::mm", "1", "200 µs", "180 µs"]);
  await timeline.range.getByRole("button", { name: "aten::relu" }).click();
  await timeline.expectSelected("aten::relu", "1.400 ms");
});

test("a search counts, fades the rest, and steps round; a reload keeps it all", async ({
  dashboard,
  timeline,
  page,
}) => {
  writeTrace(dashboard.logdir);
  await dashboard.open();
  const fillOf = async (name: string) => {
    const { x, y } = await timeline.pointOf(name);
    return timeline.colourAt({ x: x + 60, y });
  };
  expect(await fillOf("backward")).toBe(sliceColour("backward", "light"));

  await page.keyboard.press("/");
  await page.keyboard.type("ATEN::M");
  await expect(timeline.matches).toHaveText("2 found");
  await eventually(async () => {
    expect(await fillOf("backward")).not.toBe(sliceColour("backward", "light"));
    expect(await fillOf("aten::mm")).toBe(sliceColour("aten::mm", "light"));
  });
  const moves = [
    ["Enter", "1 of 2", "150 µs"],
    ["Enter", "2 of 2", "1.150 ms"],
    ["Enter", "1 of 2", "150 µs"],
    ["Shift+Enter", "2 of 2", "1.150 ms"],
  ];
  for (const [key, tally, start] of moves) {
    await page.keyboard.press(key);
    await expect(timeline.matches).toHaveText(tally);
    await timeline.expectSelected("aten::mm", start);
  }

  await timeline.slice.getByRole("button", { name: "Zoom to it" }).click();
  await timeline.expectWindow(1_125_000, 1_375_000);
  await page.reload();
  await timeline.expectSelected("aten::mm", "1.150 ms");
  await expect(timeline.finder).toHaveValue("ATEN::M");
  await timeline.pointOf("aten::mm");
  expect(await timeline.texts()).not.toContain("backward");
  await timeline.finder.fill("no such op");
  await expect(timeline.matches).toHaveText("No match");
});

test("keys select steps and ranges, the strip moves the window, and all flows can be drawn", async ({
  dashboard,
  timeline,
  page,
}) => {
  writeTrace(dashboard.logdir);
  await dashboard.open();
  await timeline.pointOf("gemm_kernel");
  const picture = () => timeline.canvas.evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  const plain = await picture();
  await dashboard.button("All flows").click();
  await expect.poll(async () => (await picture()) === plain).toBe(false);

  await page.keyboard.press("ArrowDown");
  await timeline.expectSelected("ProfilerStep#1");
  await page.keyboard.press("m");
  await expect.poll(() => timeline.setting("range")).toBe("0,1000000");
  await page.keyboard.press(".");
  await expect.poll(() => timeline.setting("range")).toBe("1000000,2000000");
  await timeline.expectWindow(770_000, 2_020_000);
  await page.keyboard.press("0");
  await expect.poll(() => timeline.setting("window")).toBeNull();

  const strip = await page.getByLabel("The whole profile", { exact: true }).boundingBox();
  const at = (share: number) => ({
    x: (strip?.x ?? 0) + share * (strip?.width ?? 0),
    y: (strip?.y ?? 0) + 10,
  });
  const expectEnd = (micros: number) =>
    expect.poll(() => Math.abs(timeline.window().end / 1000 - micros)).toBeLessThan(5);
  await timeline.drag(at(0.25), at(0.5));
  await expectEnd(1000);
  await timeline.drag(at(0.4), at(0.65));
  await expectEnd(1510);
});

test("a deep stack starts folded, and opens for a match far down", async ({ dashboard, timeline }) => {
  const frame = (depth: number) =>
    hostEvent("python_function", `model.py(${depth}): call`, 2000 + depth, 2000 - 2 * depth);
  writeTrace(dashboard.logdir, { extra: Array.from({ length: 300 }, (_, depth) => frame(depth)) });
  await dashboard.open();
  await timeline.pointOf("gemm_kernel");
  await expect(timeline.tracks.getByRole("button", { name: /300 rows/ })).toHaveAttribute(
    "aria-expanded",
    "false",
  );

  await timeline.finder.fill("model.py(250)");
  await timeline.finder.press("Enter");
  await timeline.expectSelected("model.py(250): call");
  await expect.poll(() => timeline.texts()).toContain("model.py(249): call");
  expect(await timeline.texts()).not.toContain("model.py(100): call");
  await timeline.click("model.py(249): call");
  await timeline.expectSelected("model.py(249): call");
});

test.describe("at one and a half pixels to a point", () => {
  test.use({ deviceScaleFactor: 1.5, colorScheme: "dark" });

  test("the canvas has the screen's pixels, and markup stays text", async ({ dashboard, timeline, page }) => {
    const markup = "<img src=x onerror=alert(1)>";
    const thread = { ph: "M", name: "thread_name", pid: 4242, tid: 4242, args: { name: markup } };
    writeTrace(dashboard.logdir, {
      extra: [thread, hostEvent("cpu_op", markup, 2000, 2000, { [markup]: markup })],
    });
    await dashboard.open();
    await timeline.click(markup);
    await timeline.expectSelected(markup);
    await expect(timeline.fact(markup)).toHaveText(markup);
    await expect(page.getByRole("tooltip")).toContainText(markup);
    await expect(timeline.tracks).toContainText(markup);
    await expect(page.locator("img")).toHaveCount(0);

    const { x, y } = await timeline.pointOf(markup);
    expect(await timeline.colourAt({ x: x + 300, y })).toBe(sliceColour(markup, "dark"));
    const ratio = await timeline.canvas.evaluate(
      (canvas: HTMLCanvasElement) => canvas.width / canvas.clientWidth,
    );
    expect(ratio).toBeCloseTo(1.5, 2);
  });
});
