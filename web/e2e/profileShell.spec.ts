// Choosing a profile, what is said when one is missing or damaged, and the links with the graph.

import { appendFileSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { writeTrace } from "./support/chromeTrace";
import { test as base, expect } from "./support/fixtures";
import { TimelinePage } from "./support/timelinePage";

const test = base.extend<{ timeline: TimelinePage }>({
  timeline: ({ page }, use) => use(new TimelinePage(page)),
});

test("without traces it says how to record one, and shows the first that comes", async ({
  dashboard,
  timeline,
  page,
}) => {
  await dashboard.open("#view=profile");
  await expect(page.getByRole("heading", { name: "No traces yet" })).toBeVisible();
  await expect(page.getByRole("main")).toContainText(`tensorboard_trace_handler("${dashboard.logdir}")`);
  writeTrace(dashboard.logdir);
  await timeline.pointOf("aten::mm");
});

test("a rank that finishes writing later joins the open profile", async ({ dashboard, timeline, page }) => {
  writeTrace(dashboard.logdir, { rank: 1, ranks: 2 });
  await dashboard.open("#view=profile");
  await timeline.pointOf("aten::mm");
  writeTrace(dashboard.logdir, { rank: 0, ranks: 2 });
  await timeline.pointOf("aten::mm", 1);
  await expect(page.getByRole("button", { name: /^Profile: / })).not.toContainText("of 2 workers");
});

test("a job's workers share the axis, and the picker narrows them down", async ({
  dashboard,
  timeline,
  page,
}) => {
  for (let rank = 0; rank < 6; rank++) writeTrace(path.join(dashboard.logdir, "job"), { rank, ranks: 6 });
  writeTrace(path.join(dashboard.logdir, "other"));
  await dashboard.open();
  const picker = page.getByRole("button", { name: /^Profile: / });
  await picker.click();
  await page.getByRole("searchbox", { name: "Filter profiles" }).fill("job");
  await page.keyboard.press("Enter");
  await expect(picker).toContainText("job");

  // So many start out closed, each with its steps.
  await expect(timeline.tracks.getByRole("button", { expanded: false })).toHaveCount(6);
  await timeline.pointOf("Step 2 · 1 ms", 5);
  expect(await timeline.texts()).not.toContain("aten::mm");
  await timeline.tracks.getByRole("button").last().click();
  await timeline.pointOf("aten::mm");

  await page.getByRole("tab", { name: "Timeline" }).press("ArrowRight");
  await expect(page.getByRole("tab", { name: "Overview", selected: true })).toBeFocused();
  await page.keyboard.press("ArrowLeft");
  await timeline.pointOf("aten::mm");

  await dashboard.button("About").click();
  await expect(page.getByRole("dialog")).toContainText(/Clocks.*clock.*rank 5/);
  await page.keyboard.press("Escape");

  await picker.click();
  await page.getByRole("dialog").getByRole("checkbox").last().uncheck();
  await page.keyboard.press("Escape");
  await expect(picker).toContainText("5 of 6 workers");
  await expect(timeline.tracks.getByRole("button", { expanded: false })).toHaveCount(5);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export" }).click();
  const { traceEvents } = JSON.parse(readFileSync(await (await download).path(), "utf8"));
  expect(traceEvents.filter(({ name }: { name: string }) => name === "aten::mm")).toHaveLength(10);
});

test("a trace that was cut off shows what it has, and says so until it is whole", async ({
  dashboard,
  timeline,
  page,
}) => {
  const file = writeTrace(dashboard.logdir);
  const whole = readFileSync(file, "utf8");
  const cut = whole.indexOf("ProfilerStep#2");
  truncateSync(file, cut);
  await dashboard.open("#findSlice=aten::mm&range=0,2000000");
  await timeline.pointOf("backward");
  await expect(timeline.matches).toHaveText("1 found");
  await expect.poll(() => timeline.totals()).toContainEqual(["aten::mm", "1", "200 µs", "180 µs"]);
  expect(await timeline.texts()).not.toContain("ProfilerStep#2");
  await dashboard.button("What to do").click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toContainText(path.basename(file));
  await page.keyboard.press("Escape");

  appendFileSync(file, whole.slice(cut));
  await timeline.pointOf("ProfilerStep#2");
  await expect(dashboard.button("What to do")).toBeHidden();
  await expect(timeline.matches).toHaveText("2 found");
  await expect.poll(() => timeline.totals()).toContainEqual(["aten::mm", "2", "400 µs", "360 µs"]);
});

test("a stale link says what is missing, and offers the latest profile", async ({
  dashboard,
  timeline,
  page,
}) => {
  writeTrace(dashboard.logdir);
  await dashboard.open("#view=profile&trace=gone.json");
  await expect(page.getByRole("alert")).toContainText("gone.json");
  await dashboard.button("Open the latest profile").click();
  await timeline.pointOf("aten::mm");
});

test("when the latest profile does not open, it is not offered", async ({ dashboard, page }) => {
  writeFileSync(path.join(dashboard.logdir, "cut.pt.trace.json"), '{"traceEvents":[{"ph":');
  await dashboard.open("#view=profile");
  await expect(page.getByRole("alert")).toContainText("cut off");
  await expect(dashboard.button("Open the latest profile")).toBeHidden();
});

test("an op leads to its node in the graph, and the node back to its slice", async ({
  dashboard,
  timeline,
  graph,
  page,
}) => {
  dashboard.copy("corpus/logs/tf1-placement/placed");
  await dashboard.open("#view=profile&sliceOf=layer2/matmul");
  await timeline.expectSelected("layer2/matmul");
  await expect(timeline.fact("Track")).toContainText("CPU:1");
  await timeline.slice.getByRole("button", { name: "Show in graph" }).click();
  await expect(graph.box("layer2/matmul")).toBeVisible();
  await expect(graph.panel).toContainText("layer2/matmul");

  await graph.find("asks_for_gpu");
  await graph.panel.getByRole("button", { name: /timeline/i }).click();
  await timeline.expectSelected("asks_for_gpu");
  await page.goBack();
  await expect(graph.box("asks_for_gpu")).toBeVisible();
  await expect(graph.panel.getByRole("heading").first()).toHaveText("asks_for_gpu");
});

test("a node that never ran says so", async ({ dashboard, page }) => {
  writeTrace(dashboard.logdir);
  await dashboard.open("#view=profile&sliceOf=save/Assign");
  await expect(page.getByRole("alert")).toHaveText("No slice of this profile ran for save/Assign.");
});
