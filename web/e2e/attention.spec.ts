// Marks on charts, the list of them, and where they lead.

import { curve } from "./support/eventFile";
import { expect, test } from "./support/fixtures";

/** Repeatable noise between -0.5 and 0.5. */
function jitter(seed: number): number {
  return (Math.abs(Math.sin(seed * 12.9898) * 43758.5453) % 1) - 0.5;
}

const healthy = (step: number) => 0.3 + Math.exp(-step / 30) + 0.02 * jitter(step);

test("one bad layer among many is found from the dashboard", async ({ dashboard, page }) => {
  const layers = Array.from({ length: 200 }, (_, layer) => [
    `layer${layer}/grad_norm`,
    curve(60, (step) => (layer === 171 && step === 40 ? 9 : 1 + 0.1 * jitter(layer * 60 + step))),
  ]);
  dashboard.write("run", Object.fromEntries(layers));
  await dashboard.open();
  const notice = page.getByRole("region", { name: "Most urgent mark" });
  await notice.getByRole("button", { name: /layer171\/grad_norm of run spikes to 9 at step 40/ }).click();

  const card = page.getByRole("dialog", { name: "layer171/grad_norm in full screen" });
  await expect(card.getByRole("button", { name: "1 mark: Spike" })).toBeVisible();
  await card.getByRole("button", { name: /spikes to 9 at step 40/ }).press("Enter");
  await expect(page.getByRole("dialog", { name: "Needs attention" })).toContainText(
    "no trace, histogram or capture",
  );
});

test("a step has its digits grouped wherever a mark tells of it", async ({ dashboard, page }) => {
  dashboard.write("run", { loss: curve(20, (step) => (step === 1267 ? Number.NaN : 1), 1250) });
  await dashboard.open();
  const said = /is NaN at step 1,267/;
  await expect(page.getByRole("region", { name: "Most urgent mark" })).toContainText(said);
  await expect(page.locator(".card-grid").getByRole("button", { name: said })).toBeVisible();
  await page.getByRole("navigation", { name: "Views" }).getByText("Attention").click();
  await expect(page.getByRole("cell", { name: said })).toBeVisible();
  await expect(page.getByRole("region", { name: "Chosen mark" })).toContainText(said);
});

test("the notice leaves the cards where they are", async ({ dashboard, page }) => {
  const file = dashboard.write("run", { loss: curve(100, healthy) });
  await dashboard.open();
  await dashboard.card("loss").expectPoints(100);
  const card = page.locator('[data-card-tag="loss"]');
  const before = await card.boundingBox();
  file.append({ loss: curve(3, () => Number.NaN, 100) });
  await expect(page.getByRole("region", { name: "Most urgent mark" })).toBeInViewport();
  expect((await card.boundingBox())?.y).toBe(before?.y);
});

test("the list is empty for a healthy run, follows it, and keeps its filters", async ({
  dashboard,
  page,
}) => {
  const file = dashboard.write("run", { loss: curve(100, healthy), other: curve(100, healthy) });
  await dashboard.open("#view=attention");
  await expect(page.getByRole("heading", { name: "Nothing needs attention" })).toBeVisible();

  file.append({
    loss: curve(30, (step) => healthy(step) * 1.2 ** (step - 100), 100),
    other: curve(3, () => Number.NaN, 100),
  });
  const chosen = page.getByRole("region", { name: "Chosen mark" });
  await expect(chosen).toContainText("other is NaN at step 100");
  await page.getByRole("button", { name: "Divergence 1" }).click();
  await expect(chosen).toContainText("loss diverges after step");
  await expect(page).toHaveURL(/attentionKinds=divergence/);
  await page.reload();
  await expect(chosen.locator('[data-card-tag="loss"]')).toHaveAttribute("data-drawn-points", "130");
  await chosen.getByRole("button", { name: "Open on the dashboard" }).click();
  await expect(page.getByRole("dialog", { name: "loss in full screen" })).toBeVisible();
});

test("a mark leads to the nearest trace, and to a histogram at its step", async ({ dashboard, page }) => {
  dashboard.copy("corpus/logs/tf1-estimator");
  dashboard.write("train", { probe: curve(50, (step) => (step === 33 ? Number.NaN : 1)) });
  await dashboard.open("#tagSearch=probe");
  const mark = page.locator(".card-grid").getByRole("button", { name: "probe of train is NaN at step 33" });
  await mark.click();
  await page.getByRole("button", { name: "Trace of step 35" }).click();
  await expect(page.getByRole("tab", { name: "Timeline" })).toBeVisible();
  await page.goBack();

  await mark.click();
  await page.getByRole("button", { name: /^Histogram / }).click();
  await expect(page.getByRole("dialog").locator('[data-card-kind="histograms"]')).toBeVisible();
  await expect(page).toHaveURL(/atStep=33/);
});

test("a mark in the list leads to the nearest capture", async ({ dashboard, page }) => {
  dashboard.copy("capture-v1/step-2.tgcapture", "run/plugins/tensorglass/captures/step-2.tgcapture");
  dashboard.write("run", { loss: curve(4, (step) => (step < 3 ? 1 : Infinity)) });
  await dashboard.open("#view=attention");
  await page.getByRole("button", { name: "Capture of step 2" }).click();
  await expect(page).toHaveURL(/view=debugger_v2.*dump=|dump=.*view=debugger_v2/);
});
