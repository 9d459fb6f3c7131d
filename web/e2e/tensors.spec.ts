import { cpSync, readFileSync } from "node:fs";
import { eventually, expect } from "./support/fixtures";
import { TensorCard, test } from "./support/training";

test("a trainer appears by itself, and its cards hold its own values", async ({ page, dashboard, train }) => {
  await dashboard.open("#view=live");
  await expect(page.getByText("monitor.step(step, tensors=")).toBeVisible();
  train("a/run_1");

  const ramp = new TensorCard(page, "net/ramp", "a/run_1");
  await expect.poll(() => ramp.step()).toBeGreaterThan(0);
  const { step, min, mean, max, std, zeros } = await ramp.figures();
  expect([min, mean, max, zeros]).toEqual([step, step + 11.5, step + 23, 0]);
  expect(std).toBeCloseTo(Math.sqrt((24 ** 2 - 1) / 12), 5);
  await expect.poll(() => ramp.step()).toBeGreaterThan(step);

  const broken = new TensorCard(page, "<b>broken</b>");
  await expect(broken.root.getByRole("heading")).toHaveText("<b>broken</b>");
  await expect
    .poll(() => broken.figures())
    .toMatchObject({ mean: 2, zeros: 1 / 6, nan: 1, positive_infinity: 1, negative_infinity: 1 });
  expect(await broken.colours()).toEqual(expect.arrayContaining(["255,0,255", "0,255,0", "0,255,255"]));
  await expect.poll(() => new TensorCard(page, "picture").colours()).toEqual(["200,100,10"]);

  const kernel = new TensorCard(page, "net/kernel");
  for (const key of ["Home", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight"])
    await kernel.picture.press(key);
  await expect(kernel.readout).toHaveText("[1, 0, 0, 1] 25");

  const stack = new TensorCard(page, "stack");
  await stack.root.hover();
  await stack.root.getByRole("button", { name: "Slices" }).click();
  await stack.root.getByLabel("Index along axis 2").fill("3");
  await stack.root.getByLabel("Index along axis 0").fill("1");
  await stack.picture.press("End");
  await expect(stack.readout).toHaveText("[1, 0, 3, 4, 5] 479");

  await dashboard.button("Network").click();
  await expect(ramp.root.locator("[data-scale=high]")).toHaveAttribute("data-value", "2999999");
});

test("a frozen matrix zooms from the whole to exact values", async ({ page, dashboard, train }) => {
  train("run");
  await dashboard.open("#view=live&tensorFilter=huge");
  const huge = new TensorCard(page, "net/huge");
  await expect.poll(() => huge.figures()).toMatchObject({ min: 0, max: 2_999_999 });
  await dashboard.button("Freeze").click();
  await huge.picture.hover();
  await expect(huge.readout).toHaveAttribute("data-exact", "false");

  const readExactly = async () => {
    await expect(huge.readout).toHaveAttribute("data-exact", "true");
    const { index = "", value = "" } = await huge.readout.evaluate(({ dataset }) => ({ ...dataset }));
    const [row, column] = index.split(",").map(Number);
    expect(Number(value)).toBe(row * 1500 + column);
    return value;
  };
  await page.mouse.wheel(0, -1400);
  const value = await readExactly();
  await eventually(async () => expect(await huge.printed()).toContain(value));
  const before = (await huge.printed())[0];
  await page.mouse.down();
  await page.mouse.move(400, 200, { steps: 3 });
  await page.mouse.up();
  expect(await readExactly()).toBe(value);
  await expect.poll(async () => Number((await huge.printed())[0])).toBeGreaterThan(Number(before));
  expect(await huge.figures()).toMatchObject({ min: 0, max: 2_999_999 });

  await huge.picture.press("f");
  await expect(dashboard.button("Back to all tensors")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(huge.picture).toBeFocused();
  await expect(page).toHaveURL(/magnify=/);
  await page.reload();
  await eventually(async () => expect(await huge.printed()).toContain(value));
});

test("two viewers have their own controls, and one can go back in time", async ({
  page,
  context,
  dashboard,
  train,
}) => {
  train("run");
  await dashboard.open("#view=live&tensorFilter=ramp");
  const otherPage = await context.newPage();
  await otherPage.goto(`${page.url()}&mode=change`);
  const [mine, theirs] = [page, otherPage].map((each) => new TensorCard(each, "net/ramp"));
  await expect(theirs.root).toHaveAttribute("data-mode", "change");
  await expect(mine.root).toHaveAttribute("data-mode", "value");
  const change = await theirs.figures();
  expect(change.min).toBeGreaterThan(0);
  expect(change.max).toBe(change.min);

  const first = await mine.step();
  await expect.poll(() => mine.step()).toBeGreaterThan(first + 20);
  await dashboard.button("Freeze").click();
  await eventually(async () => expect((await theirs.step()) - (await mine.step())).toBeGreaterThan(50));
  await page.getByLabel("Recent frames").press("Home");
  const past = await mine.figures();
  expect(past.step).toBeLessThanOrEqual(first);
  expect(past.min).toBe(past.step);

  await otherPage.getByRole("button", { name: "Variance" }).click();
  await otherPage.getByLabel("Frames in the window").fill("3");
  await expect(theirs.root).toContainText("variance of 3");
  await dashboard.button("Freeze").click();
  await expect.poll(() => mine.step()).toBeGreaterThan(first + 70);
});

test("either side can be killed and started again", async ({ page, dashboard, train }) => {
  const [one, two] = [train("one"), train("two")];
  await dashboard.open("#view=live&tensorFilter=ramp");
  const [left, right] = ["one", "two"].map((run) => new TensorCard(page, "net/ramp", run));
  for (const card of [left, right]) await expect(card.root).toHaveAttribute("data-step");
  expect((await left.root.boundingBox())?.y).toBe((await right.root.boundingBox())?.y);

  await dashboard.server?.stop();
  await expect(page.getByText("The server does not answer.")).toBeVisible();
  const step = await left.step();
  await dashboard.serve();
  await expect.poll(() => left.step()).toBeGreaterThan(step);

  await Promise.all([one.kill(), two.finish()]);
  await expect(left.root).toHaveAttribute("data-state", "killed");
  await page.reload();
  await expect(left.root).toContainText("killed");
  await expect(right.root).toContainText("finished");
  const last = await left.figures();
  expect(last.step).toBeGreaterThan(step);
  expect(last.min).toBe(last.step);

  train("one", { firstStep: 1_000_000 });
  const restarted = page.locator("[data-tensor][data-run=one][data-state=running]");
  await expect(restarted).toHaveAttribute("data-step", /^1\d{6}$/);
});

test("of thousands of tensors, only those on screen are asked for", async ({ page, dashboard, train }) => {
  let asked: string[] = [];
  page.on("request", (request) => {
    if (request.url().endsWith("api/live/frame"))
      asked = request.postDataJSON().views.map(({ name }: { name: string }) => name);
  });
  train("run", { extraTensors: 3000 });
  await dashboard.open("#view=live");
  await expect.poll(() => asked).toContain("net/ramp");
  expect(asked).toHaveLength(9);
  await page.locator(".card-grid").evaluate((grid) => grid.scrollTo({ top: grid.scrollHeight }));
  await expect.poll(() => new TensorCard(page, "many/2999").figures()).toMatchObject({ mean: 2999 });
  await expect.poll(() => asked).not.toContain("net/ramp");

  await page.getByRole("checkbox", { name: "net/", exact: true }).hover();
  await dashboard.button("Only net/").click();
  await page.getByRole("checkbox", { name: "net/huge" }).uncheck();
  await expect.poll(() => asked).toEqual(["net/kernel", "net/ramp"]);
  await page.evaluate(() => location.assign(location.hash.replace("view=live", "view=scalars")));
  await expect.poll(() => asked).toEqual([]);
});

test("the cards are saved as a picture and as a video", async ({ page, context, dashboard, train }) => {
  train("run");
  await dashboard.open("#view=live&tensorFilter=picture");
  const card = new TensorCard(page, "picture");
  await expect(card.root).toHaveAttribute("data-step");
  const save = async (button: string) => {
    const [download] = await Promise.all([page.waitForEvent("download"), dashboard.button(button).click()]);
    return {
      name: download.suggestedFilename(),
      bytes: readFileSync(await download.path()).toString("base64"),
    };
  };
  const png = await save("Save PNG");
  await dashboard.button("Record").click();
  await expect(page.locator("[data-recorded]")).toHaveAttribute("data-recorded", /\d{4}/);
  const video = await save("Record");
  expect(`${png.name} ${video.name}`).toMatch(/^live-step-\d+\.png live-step-\d+\.webm$/);

  const player = await context.newPage();
  await player.setContent(
    `<img src="data:image/png;base64,${png.bytes}"><video src="data:video/webm;base64,${video.bytes}" muted autoplay>`,
  );
  const middleOf = (selector: string) =>
    player.locator(selector).evaluate((source: HTMLImageElement) => {
      const canvas = new OffscreenCanvas(99, 99).getContext("2d");
      canvas?.drawImage(source, 0, 0, 99, 99);
      return [...(canvas?.getImageData(40, 49, 1, 1).data ?? [])];
    });
  await expect.poll(() => middleOf("img")).toEqual([200, 100, 10, 255]);
  const errorOf = (colour: number[]) => Math.hypot(colour[0] - 200, colour[1] - 100, colour[2] - 10);
  await expect.poll(async () => errorOf(await middleOf("video"))).toBeLessThan(25);
});

test("a copy of a folder says why it cannot be watched", async ({ page, dashboard, train }) => {
  train("run");
  await dashboard.open("#view=live&tensorFilter=ramp");
  const original = new TensorCard(page, "net/ramp", "run");
  await expect(original.root).toHaveAttribute("data-step");
  // The trainer replaces its files all the while, so one may vanish in the middle of a copy.
  await eventually(async () =>
    cpSync(`${dashboard.logdir}/run`, `${dashboard.logdir}/copy`, { recursive: true }),
  );
  await expect(page.getByRole("alert")).toContainText("Cannot watch copy. This folder is a copy");
  const step = await original.step();
  await expect.poll(() => original.step()).toBeGreaterThan(step);
});
