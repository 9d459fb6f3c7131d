import type { Page } from "@playwright/test";
import { pointsOf } from "./support/eventFile";
import { expect, test } from "./support/fixtures";

test.use({ viewport: { width: 950, height: 800 } });

/** Each tab of the demo. */
const TABS = [
  "Dashboard",
  "Runs",
  "Attention",
  "Graph",
  "Hyperparameters",
  "Projector",
  "Live",
  "Debug",
  "Profile",
];

/** What is out of the window or cut off, of the header's and toolbars' controls. */
function hiddenControls(page: Page): Promise<string[]> {
  return page.locator(":is(.header, .toolbar) :is(button, select, input, .status)").evaluateAll((controls) =>
    controls
      .filter((control) => {
        const { left, right, top, height } = control.getBoundingClientRect();
        const isOnTopAt = (x: number) =>
          control.parentElement?.contains(document.elementFromPoint(x, top + height / 2));
        return height > 0 && !(isOnTopAt(left + 2) && isOnTopAt(right - 2));
      })
      .map((control) => control.outerHTML),
  );
}

test("in a notebook's cell, every view keeps its controls in sight, and has help", async ({
  dashboard,
  page,
}) => {
  dashboard.source = "demo";
  await dashboard.open();
  const tabs = page.getByRole("navigation", { name: "Views" }).getByRole("button");
  await expect(tabs).toHaveText(TABS);

  for (const title of TABS) {
    await test.step(title, async () => {
      const tab = tabs.getByText(title, { exact: true });
      await tab.click();
      await expect(tab).toHaveAttribute("aria-current", "page");
      await expect(dashboard.button("Marks and shortcuts")).toBeVisible();
      await expect.poll(() => hiddenControls(page)).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(950);
    });
  }

  await page.setViewportSize({ width: 700, height: 800 });
  await expect.poll(() => hiddenControls(page)).toEqual([]);

  await test.step("the header's button folds a view's own list", async () => {
    await tabs.getByText("Debug").click();
    const list = page.getByRole("complementary", { name: "Jobs and dumps" });
    await page.getByRole("banner").getByRole("button", { name: "List of jobs and dumps" }).click();
    await expect(list).toBeVisible();
    await dashboard.button("List of jobs and dumps").click();
    await expect(list).toBeHidden();
  });
});

test("a narrow card's legend closes up, to name more lines", async ({ dashboard, page }) => {
  const runs = ["baseline", "diverged", "learning", "restored", "sheltered"].map((name) => `${name}/train`);
  for (const run of runs) dashboard.write(run, { loss: pointsOf(0.001234), x: pointsOf(1), y: pointsOf(1) });
  await dashboard.open();
  await expect(dashboard.card("loss").legend).toHaveCount(5);
  await expect(dashboard.card("loss").legend.last()).toContainText(/sheltered.* 0\.00123/);
  const parts = page.locator(".legend :is(li, .clip-start)");
  expect(
    await parts.evaluateAll((all) => all.filter((part) => part.scrollWidth > part.clientWidth).length),
  ).toBe(0);
});

test("a table that fits does not scroll sideways, and a cut cell tells its text", async ({
  dashboard,
  page,
}) => {
  const tag = `${"a_layer_with_a_long_name/".repeat(4)}loss`;
  dashboard.write("a", { [tag]: pointsOf(1, 2, Number.NaN) });
  await dashboard.open("#view=attention");
  const cell = page.getByRole("cell").getByText(tag, { exact: true }).locator("..");
  await cell.hover();
  await expect(cell).toHaveAttribute("title", tag);
  for (const pane of [".data-table", ".attention-picked > div"])
    expect(await page.locator(pane).evaluate((box) => box.scrollWidth - box.clientWidth), pane).toBe(0);

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Marks and shortcuts" })).toContainText("Overfitting");
});
