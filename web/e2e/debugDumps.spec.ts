import { readFileSync, truncateSync } from "node:fs";
import path from "node:path";
import { DEBUG_HASH, DebugPage, writeDump } from "./support/debugPage";
import { expect, test } from "./support/fixtures";

test("a tfdbg dump opens on its root cause, and keeps a tensor from step to step", async ({
  dashboard,
  page,
}) => {
  dashboard.copy("corpus/logs/tf1-tfdbg");
  await dashboard.open();
  await dashboard.button("Debug").click();
  const debug = new DebugPage(page);
  for (const dump of ["hook", "wrapper"]) {
    await page.locator(`[data-dump=${dump}] button`).click();
    await expect(page.locator(".debug-activity")).toHaveText(dump);
    await expect(debug.cause).toContainText(/At step 3, .*Log made .* in loss\/log:0 from /);
    await expect(debug.chosen).toHaveText("loss/log:0");
  }

  await expect(
    debug.values
      .getByRole("gridcell")
      .filter({ hasText: /NaN|Inf/ })
      .first(),
  ).toBeVisible();
  await page.keyboard.press(",");
  await expect(page.getByRole("slider", { name: "Steps" })).toHaveAttribute("aria-valuetext", "Step 2");
  await expect(debug.chosen).toHaveText("loss/log:0");
  await expect(debug.values.getByRole("gridcell").filter({ hasText: /NaN|Inf/ })).toHaveCount(0);

  await expect(page).toHaveURL(/dump=wrapper&tensor=\d+/);
  await page.reload();
  await expect(page.getByRole("slider", { name: "Steps" })).toHaveAttribute("aria-valuetext", "Step 2");
  await page.keyboard.press("b");
  await expect(debug.details.getByRole("region", { name: "Path of the bad value" })).toBeVisible();
  await debug.button("Show on graph").click();
  await expect(page).toHaveURL(/view=graphs/);
});

test("excluding an intended -Inf reveals the fault in the backward pass, and its line", async ({
  dashboard,
  page,
}) => {
  writeDump("model", dashboard.logdir);
  await dashboard.open(DEBUG_HASH);
  const debug = new DebugPage(page);
  await expect(debug.cause).toContainText("in the forward pass, Fill made -Inf in mask:0");

  await debug.button("Exclusions").click();
  await debug.submit("Excluded op names or types (regex)", "(");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("(");
  await expect(debug.cause).toContainText("mask:0");
  await debug.field("Excluded op names or types (regex)").fill("");
  await debug.button("Exclude every Fill").click();

  await expect(debug.cause).toContainText("in the backward pass, SqrtBackward made");
  await expect(debug.cause).toContainText(/from sqrt:0 \([\d.]+\), first at \[2, 400, 150\]/);
  await expect(debug.cause).toContainText("model.py:3 y = sqrt(x)  # <b>planted</b>");
  await expect(debug.source.locator(".debug-line.origin[aria-current=true]")).toContainText("<b>planted</b>");
  await expect(debug.row("mask:0")).toHaveClass(/allowed/);

  const follow = (group: string, name: string) =>
    debug.details.getByRole("region", { name: group }).getByRole("button", { name }).click();
  await follow("Inputs", "sqrt:0");
  await follow("Inputs", "<i>x</i>:0");
  await expect(debug.chosen).toHaveText("<i>x</i>:0");
  await debug.button("1 tensor from line 2").click();
  await expect(debug.chosen).toHaveText("mask:0");
  await debug.button("Alerts 1").click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /sqrt_grad/ })
    .click();
  await follow("Consumers", "sum_grad:0");
  await expect(debug.readout).toHaveText("[] = NaN");
});

test("any slice shows as a heat map, numbers or a histogram, and saves", async ({ dashboard, page }) => {
  writeDump("model", dashboard.logdir);
  await dashboard.open(`${DEBUG_HASH}&allow=mask`);
  const debug = new DebugPage(page);
  const heatMap = page.getByRole("img", { name: "Heat map of sqrt_grad:0" });
  const colours = () =>
    heatMap.evaluate((canvas: HTMLCanvasElement) => {
      const image = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height);
      return [...new Set(new Uint32Array(image?.data.buffer ?? new ArrayBuffer(0)))];
    });
  const [magenta, green, cyan] = [0xffff00ff, 0xff00ff00, 0xffffff00];
  await expect.poll(colours).toContain(magenta);
  await debug.field("Slice").fill("2, :, 140:160");
  await expect.poll(colours).toEqual(expect.arrayContaining([magenta, green, cyan]));

  await debug.field("Slice").fill("");
  await expect(debug.values.locator("[data-slice-shape]")).toHaveCount(0);
  await debug.button("First bad").click();
  await expect(debug.readout).toHaveText("[2, 400, 150] = NaN");
  await expect(debug.values.getByRole("gridcell", { selected: true })).toBeInViewport();
  await page.getByRole("grid", { name: "Numbers" }).press("ArrowRight");
  await expect(debug.readout).toHaveText("[2, 400, 151] = +Inf");
  await debug.pick("<i>x</i>:0");
  await expect(debug.readout).toHaveText("[2, 400, 151] = 280151");

  await debug.field("Slice").fill("1, 2, ::-50");
  await expect(debug.values.getByRole("gridcell")).toHaveText(["100599", "100549", "100499", "100449"]);
  await debug.field("Slice").fill("9");
  await expect(debug.values.getByRole("alert")).toContainText("index 9 is outside axis 0");
  await expect(debug.values.getByRole("rowheader")).toHaveText(["199", "149", "99", "49"]);

  const [download] = await Promise.all([page.waitForEvent("download"), debug.button("Save as .npy").click()]);
  const bytes = readFileSync(await download.path());
  expect(bytes.toString("latin1")).toMatch(/NUMPY.*'shape': \(4,\s*\)/s);
  expect(bytes.readFloatLE(bytes.length - 4)).toBe(100449);

  await debug.button("Histogram").click();
  await page.getByRole("img", { name: "Histogram" }).hover({ position: { x: 1, y: 20 } });
  await expect(debug.readout).toContainText("1 value from 100449");
});

test("a long list is paged, filtered and walked with the keys", async ({ dashboard, page }) => {
  writeDump("long", dashboard.logdir);
  await dashboard.open(DEBUG_HASH);
  const debug = new DebugPage(page);
  const total = page.locator("[data-total]");
  await expect(debug.row("op2500:0")).toBeInViewport();
  expect(await debug.list.getByRole("row").count()).toBeLessThan(30);
  for (const [key, name] of Object.entries({ ArrowDown: "op2501:0", Home: "op0:0", End: "op2999:0" })) {
    await debug.list.press(key);
    await expect(debug.chosen).toHaveText(name);
    await expect(debug.row(name)).toBeInViewport();
  }

  await debug.field("Filter by name").fill("^op25..$");
  await expect(total).toHaveText("100 tensors");
  await debug.field("Filter by name").fill("^op25..$[");
  await expect(page.getByRole("alert")).toContainText("[");
  await expect(total).toHaveText("100 tensors");
  await debug.button("Bad only").click();
  await expect(total).toHaveText("1 tensor");
  await debug.field("Filter by name").fill("");
  await debug.field("Filter by op type").fill("Mul");
  await debug.button("Clear them").click();
  await expect(total).toHaveText("3,000 tensors");
});

test("the view waits for a dump, and follows it as it grows", async ({ dashboard, page }) => {
  await dashboard.open(DEBUG_HASH);
  await expect(page.getByRole("heading", { name: "Nothing to debug yet" })).toBeVisible();
  const debug = new DebugPage(page);
  writeDump("run0", path.join(dashboard.logdir, "dump"));
  await expect(debug.cause).toContainText("No Inf or NaN in the 2 tensors of step 0.");
  await debug.pick("log:0");

  writeDump("run1", path.join(dashboard.logdir, "dump"));
  await expect(debug.cause).toContainText(
    "At step 1, in the forward pass, Log made NaN in log:0 from x:0 (-1)",
  );
  await expect(debug.readout).toHaveText("[0] = 0");
});

test("a damaged capture says so, and the others still open", async ({ dashboard, page }) => {
  for (const run of ["good", "cut"]) writeDump("model", path.join(dashboard.logdir, run));
  const cut = "cut/plugins/tensorglass/captures/step-7.tgcapture";
  truncateSync(path.join(dashboard.logdir, cut), 400);
  await dashboard.open(`${DEBUG_HASH}&dump=${cut}`);
  await expect(page.getByRole("heading", { name: "This dump could not be opened" })).toBeVisible();
  await expect(page.getByRole("alert")).toContainText("step-7.tgcapture");
  await page.locator("[data-dump^=good] button").click();
  await expect(new DebugPage(page).chosen).toHaveText("mask:0");
});
