import { curve } from "./support/eventFile";
import { expect, test } from "./support/fixtures";

const loss = curve(20, (step) => step);

/** Runs in the page. Notes each place that the first card has in any frame. */
function notePlaces(): void {
  const places = new Set<string>();
  const look = () => {
    const box = document.querySelector("[data-card-tag]")?.getBoundingClientRect();
    if (box) places.add(`${box.left} ${box.top} ${box.width}`);
    document.documentElement.dataset.places = [...places].join("; ");
    requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
}

// The first is the narrowest in which the bars stay empty until the first chart is drawn.
for (const [width, hash] of [
  [1420, ""],
  [950, ""],
  [1420, "#xAxis=tag:a_tag_with_a_long_name"],
] as const) {
  test(`the first card holds still while the page opens, at ${width} pixels${hash && ` with ${hash}`}`, async ({
    dashboard,
    page,
  }) => {
    // A second kind of card brings the bar of kinds.
    dashboard.write("a", { loss, a_tag_with_a_long_name: loss }).appendString("notes", "text", 0, "Hello.");
    await page.setViewportSize({ width, height: 800 });
    await page.addInitScript(notePlaces);
    await dashboard.open(hash);
    await dashboard.card("loss").expectPoints(20);
    await expect(dashboard.button("All kinds")).toBeVisible();
    await expect(dashboard.card("notes").root).toContainText("Hello.");
    await expect(page.locator("html")).toHaveAttribute("data-places", /^[^;]+$/);
  });
}

test("the controls do not wait for a first chart that never comes", async ({ dashboard, page }) => {
  dashboard.write("a", { loss });
  await page.route("**/api/scalars/chart", () => {});
  await dashboard.open();
  await expect(dashboard.run("a")).toBeVisible();
  await expect(page.getByLabel("Search tags", { exact: true })).toBeVisible();
  await expect(page.getByRole("banner")).toContainText("Live");
});
