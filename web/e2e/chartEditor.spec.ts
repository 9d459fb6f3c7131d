import type { Page } from "@playwright/test";
import { Card } from "./support/card";
import { curve } from "./support/eventFile";
import { eventually, expect, test } from "./support/fixtures";

const flat = (value: number) => curve(10, () => value);
const SCALARS = {
  "train/loss": flat(1),
  "val/loss": flat(4),
  lr: flat(500),
  epoch: curve(10, (step) => 100 + step),
};

function editorOf(page: Page) {
  const root = page.locator(".chart-editor");
  return {
    root,
    preview: new Card(root.locator(".card")),
    field: (name: string) => root.getByLabel(name, { exact: true }),
    press: (name: string) => root.getByRole("button", { name, exact: true }).click(),
  };
}

test("a chart is made of a pick, a regex and an expression, and stays in the address", async ({
  dashboard,
  page,
}) => {
  const file = dashboard.write("a", SCALARS);
  await dashboard.open("#smoothing=0&tagSearch=epoch");
  await dashboard.button("New chart").click();
  const { root, preview, field, press } = editorOf(page);

  await expect(field("Series 1")).toBeFocused();
  await page.keyboard.type("l");
  await root.getByRole("option", { name: "lr", exact: true }).click();
  await preview.expectPoints(10);
  await press("Series 1 on the right axis");

  await press("Add regex");
  await page.keyboard.type("loss$");
  await expect(root).toContainText("2 tags: train/loss, val/loss");
  await preview.expectPoints(30);

  await press("Add expression");
  await page.keyboard.type("val");
  await expect(page.getByRole("listbox")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("listbox")).toBeHidden();
  await page.keyboard.press("Control+Space");
  await page.keyboard.press("Tab");
  await page.keyboard.type(' - "tr');
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(field("Series 3")).toHaveValue('"val/loss" - "train/loss"');
  await field("Name of series 3").fill("gap");
  await field("X axis").selectOption("A scalar");
  await field("Title").fill("fit");
  await page.keyboard.press("Control+Enter");

  const card = dashboard.card("fit");
  await card.expectPoints(40);
  await expect(page).toHaveURL(/chart=/);
  await page.reload();
  await card.expectPoints(40);
  await expect(card.legend.filter({ hasText: "gap" })).toHaveText(/gap\s*3$/);
  expect(await card.allLabels()).toEqual(expect.arrayContaining(["104", "500", "4.0"]));
  expect(await card.yLabels()).not.toContain("500");

  file.append({ "test/loss": flat(2) });
  await card.expectPoints(50);
});

test("a bad expression or regex shows its place, keeps its text and is not saved", async ({
  dashboard,
  page,
}) => {
  dashboard.write("a", SCALARS);
  await dashboard.open();
  await dashboard.card("lr").canvas.press("e");
  const { root, preview, field, press } = editorOf(page);
  await expect(field("Series 1")).toHaveValue("lr");

  await press("Add expression");
  await field("Series 2").fill('"😀" + * 2');
  await press("Add regex");
  await field("Series 3").fill("loss[z-a]");
  await expect(root.locator("mark")).toHaveText(["*", /z-a/]);
  await expect(root.getByRole("alert").first()).toContainText("Column 8");
  await preview.expectPoints(10);

  await press("Add chart");
  await expect(field("Series 2")).toBeFocused();
  await page.keyboard.press("Escape");
  await dashboard.button("Go on editing").click();
  await expect(field("Series 2")).toHaveValue('"😀" + * 2');

  await field("Series 2").fill('"lr" * 2');
  await press("Remove series 3");
  await field("Series 1").fill("later");
  await expect(root.getByRole("list", { name: "Series" })).toContainText("No run has logged later.");
  await press("Add chart");
  await dashboard.card('later, "lr" * 2').expectPoints(10);
});

test("charts are started from a card, added to, edited, copied, moved, deleted and brought back", async ({
  dashboard,
  page,
}) => {
  dashboard.write("seeds/1", SCALARS);
  dashboard.write("seeds/2", { ...SCALARS, "val/loss": flat(6) });
  await dashboard.open();
  const { root, preview, field, press } = editorOf(page);
  const own = async () => (await dashboard.cardTags()).filter((tag) => tag?.startsWith("mine"));

  await dashboard.card("lr").press("Add to a chart");
  await dashboard.button("New chart with this tag").click();
  await field("Title").fill("mine");
  await press("Add chart");
  const card = dashboard.card("mine");
  await card.expectPoints(20);

  await dashboard.card("epoch").press("Add to a chart");
  await page.getByRole("checkbox", { name: "mine" }).check();
  await page.keyboard.press("Escape");
  await card.expectPoints(40);

  await card.press("Edit");
  await press("Pick tags");
  await press("None");
  await root.getByRole("checkbox", { name: "val/loss" }).check();
  await page.keyboard.press("Escape");
  await field("Its own groups").check();
  await field("Group by").selectOption("Folder");
  await expect(preview.legend).toHaveText([/seeds.*5$/]);
  await press("Save");
  await expect(card.legend).toHaveText([/seeds.*5$/]);
  await expect(dashboard.card("lr").legend).toHaveCount(2);

  async function choose(title: string, action: string) {
    await dashboard.card(title).press("Duplicate, move or delete");
    await dashboard.button(action).click();
  }
  await choose("mine", "Duplicate");
  await choose("mine (copy)", "Move earlier");
  await eventually(async () => expect(await own()).toEqual(["mine (copy)", "mine"]));
  await choose("mine (copy)", "Delete");
  await eventually(async () => expect(await own()).toEqual(["mine"]));
  await dashboard.button("Undo").click();
  await eventually(async () => expect(await own()).toEqual(["mine (copy)", "mine"]));
});
