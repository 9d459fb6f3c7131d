import type { Job } from "../src/api/debugControl";
import { DEBUG_HASH, DebugPage } from "./support/debugPage";
import { expect } from "./support/fixtures";
import { openNotebook } from "./support/notebook";
import { test } from "./support/training";

const LEASE_MS = 10_000;

/** Asks as a bystander, which holds no lease. */
async function debugState(url: string | undefined): Promise<Job["debug"]> {
  return (await (await fetch(`${url}api/debug/workers`)).json()).workers[0].debug;
}

test("a job breaks, steps, runs to a step and continues, and the chosen tensor stays", async ({
  dashboard,
  page,
  trainFaulty,
}) => {
  const trainer = trainFaulty("a", { faultyStep: 30, debug: true, capture_mb: 2 });
  await dashboard.open(DEBUG_HASH);
  const debug = new DebugPage(page);
  await debug.paused(0);
  await debug.pick("weights/ramp:0");
  await expect(debug.readout).toHaveText("[0, 0] = 0");

  await page.keyboard.press("S");
  await debug.paused(1);
  await expect(debug.chosen).toHaveText("weights/ramp:0");
  await expect(debug.readout).toHaveText("[0, 0] = 1");
  await debug.submit("Number of steps", 3);
  await expect(debug.readout).toHaveText("[0, 0] = 4");
  await debug.submit("Step to run to", 2);
  await expect(page.getByRole("alert")).toContainText("2");
  await debug.submit("Step to run to", 9);
  await expect(debug.readout).toHaveText("[0, 0] = 9");

  await debug.pick("other_table:0");
  await debug.button("Fetch from the trainer").click();
  await expect(debug.values).toHaveAttribute("data-values-of", "other_table:0");
  await debug.button("Numbers").click();
  await expect(debug.readout).toHaveText("[0, 0] = -9");

  await debug.button("New breakpoint").click();
  await debug.submit("Names", "(");
  await expect(page.getByRole("form", { name: "New breakpoint" }).getByRole("alert")).toContainText("(");
  await debug.submit("Names", "^gradients/");
  await expect(page.getByRole("region", { name: "Breakpoints" })).toContainText("matching ^gradients/");
  await debug.button("Continue").click();
  await debug.paused(30);
  await expect(debug.cause).toContainText(/At step 30.*gradients\/ramp:0.*NaN/);
  await expect(debug.job("a")).toContainText("Tripped at step 30");

  await debug.button("Remove: Inf or NaN in results matching ^gradients/").click();
  await debug.button("Continue").click();
  await expect(debug.activity).toContainText("Running");
  await trainer.finish();
  await expect(debug.activity).toContainText("Finished");
});

test("of two workers, the one that tripped is shown, and one or all can be paused", async ({
  dashboard,
  page,
  trainFaulty,
}) => {
  trainFaulty("a");
  trainFaulty("b", { faultyStep: 3, break_on: "nan", on_break: "wait" });
  await dashboard.open(DEBUG_HASH);
  const debug = new DebugPage(page);
  await debug.paused(3);
  await expect(debug.job("b")).toContainText("Tripped at step 3");
  await expect(debug.job("a")).toHaveAttribute("data-state", "running");
  await expect(page.getByRole("region", { name: "Breakpoints" })).toContainText(/Inf or NaN.*trainer/);

  await debug.job("a").getByRole("button").click();
  await expect(page.locator(".notice")).toContainText("b has tripped");
  await debug.button("Pause").click();
  await debug.paused();
  await debug.field("Workers to control").selectOption("All 2 workers");
  await debug.button("Continue").click();
  for (const run of ["a", "b"]) await expect(debug.job(run)).toHaveAttribute("data-state", "running");
  await expect(page.getByRole("heading", { name: "This job is running" })).toBeVisible();

  // The capture of the first pause is gone, and must not be asked for on the way to the second.
  const missed: string[] = [];
  const asked = new Set<unknown>();
  page.on("request", (request) => asked.add(request));
  page.on(
    "response",
    (reply) => reply.status() === 404 && asked.has(reply.request()) && missed.push(reply.url()),
  );
  await debug.button("Pause").click();
  for (const run of ["a", "b"]) await expect(debug.job(run)).toHaveAttribute("data-state", "paused");
  await debug.paused();
  expect(missed).toEqual([]);
});

test("a pause outlasts another view, a reload and stopped timers, but not its tab", async ({
  dashboard,
  page,
  trainFaulty,
}) => {
  trainFaulty("a");
  let renewals = 0;
  page.on("request", (request) => request.url().includes("api/debug/control") && renewals++);
  await dashboard.open(DEBUG_HASH);
  const debug = new DebugPage(page);
  await expect(debug.activity).toContainText("Running");
  expect(renewals).toBe(0);
  await debug.button("Pause").click();
  const step = String(await debug.paused());

  await dashboard.button("Live").click();
  await expect(page).toHaveURL(/view=live/);
  // In a background tab, the page's own timers all but stop.
  await page.addInitScript(() => Object.assign(window, { setInterval: () => 0 }));
  await page.reload();
  await expect(page.locator("[data-hold-notice]")).toContainText("This page is holding a paused.");
  const reloadedAt = Date.now();
  const isLate = () => Date.now() > reloadedAt + LEASE_MS + 1000;
  await page.waitForResponse((reply) => reply.url().includes("api/debug/control") && isLate());
  expect(await debugState(dashboard.server?.url)).toMatchObject({ state: "paused", step });

  await page.close();
  const state = async () => (await debugState(dashboard.server?.url))?.state;
  await expect.poll(state, { timeout: 4 * LEASE_MS }).toBe("running");
});

test("the graph of a paused job names its step, and says when the job has gone on", async ({
  dashboard,
  page,
  trainFaulty,
}) => {
  const trainer = trainFaulty("a");
  await dashboard.open(DEBUG_HASH);
  const debug = new DebugPage(page);
  await debug.button("Pause").click();
  const step = await debug.paused();
  await debug.button("Show on graph").click();
  await expect(page.getByRole("main")).toContainText("No tensor of this step is at fault.");
  await expect(
    page.locator("option:checked", { hasText: `paused at step ${step.toLocaleString("en")}` }),
  ).toHaveCount(1);

  const workers = [{ run: "a", worker: "main" }];
  const body = JSON.stringify({ viewer: "colleague", workers, command: { action: "continue" } });
  const headers = { "Content-Type": "application/json" };
  const reply = await fetch(`${dashboard.server?.url}api/debug/control`, { method: "POST", headers, body });
  expect(reply.status).toBe(200);
  // The panel has an alert too, if its tensor was still on the way.
  const notice = page.getByRole("alert").filter({ hasText: "What is shown is out of date" });
  await expect(notice).toContainText("That worker is no longer paused.");
  await trainer.finish();
});

test("a frame on another site steers a job with GET alone", async ({ dashboard, page, trainFaulty }) => {
  trainFaulty("a", { faultyStep: 2, break_on: "nan", on_break: "wait" });
  const proxy = await dashboard.serveBehindProxy({ host: "hub.example" });
  const methods = new Set<string>();
  page.on("request", (request) => methods.add(request.method()));
  const address = `${proxy.url}/token/${dashboard.server?.token()}/?tensorboardColab=true${DEBUG_HASH}`;
  const close = await openNotebook(page, [address], 1000);

  const debug = new DebugPage(page.frameLocator("iframe"));
  await debug.paused(2);
  await expect(debug.readout).toHaveText("[3] = NaN");
  await debug.button("Step").click();
  await debug.paused(3);
  await expect(debug.cause).toContainText("No Inf or NaN");
  await debug.button("Continue").click();
  await expect(debug.activity).toContainText("Running");
  expect([...methods]).toEqual(["GET"]);
  expect(proxy.strays).toEqual([]);
  close();
});

test("each frame of a notebook has its own breakpoints, also after a reload", async ({
  dashboard,
  page,
  trainFaulty,
}) => {
  trainFaulty("a");
  const proxy = await dashboard.serveBehindProxy({ host: "hub.example" });
  // On the notebook's own site, since a frame from another may be denied storage.
  const base = proxy.url.replace("127.0.0.1", "localhost");
  const address = `${base}/token/${dashboard.server?.token()}/${DEBUG_HASH}`;
  const close = await openNotebook(page, [address, address], 1000);
  const frames = [0, 1].map((index) => page.locator("iframe").nth(index));
  const [owner, bystander] = frames.map((frame) => new DebugPage(frame.contentFrame()));
  const remove = "Remove: Inf or NaN in results matching ^weights/";
  await owner.button("New breakpoint").click();
  await owner.submit("Names", "^weights/");
  await expect(owner.button(remove)).toBeVisible();

  async function reload(index: number) {
    const content = frames[index].contentFrame();
    await frames[index].scrollIntoViewIfNeeded();
    await content.locator("body").evaluate((body) => {
      body.dataset.old = "";
      setTimeout(() => location.reload());
    });
    await content.locator("body:not([data-old])").waitFor();
  }
  await reload(1);
  await expect(bystander.breakpoints).toContainText(/weights.*other viewer/);
  await reload(0);
  await expect(owner.button(remove)).toBeVisible();
  await owner.button(remove).click();
  await expect.poll(async () => (await debugState(dashboard.server?.url))?.breakpoints).toEqual([]);
  close();
});
