import { readFileSync } from "node:fs";
import { expect, type Locator, type Page } from "@playwright/test";

/** The graph view, as a reader sees it. */
export class GraphPage {
  readonly surface: Locator;
  readonly panel: Locator;
  readonly legend: Locator;

  constructor(private readonly page: Page) {
    this.surface = page.locator("[data-graph-surface][data-graph-drawn]");
    this.panel = page.getByRole("region", { name: "Details" });
    this.legend = page.getByRole("region", { name: "Legend" });
  }

  /** By an op's or a scope's full name, or by the label of any other box. */
  box(name: string): Locator {
    return this.surface.getByRole("treeitem", { name, exact: true });
  }

  /** Presses the box's + or −. */
  async toggle(name: string): Promise<void> {
    await this.box(name).locator("[data-handle]").click();
  }

  fillOf(name: string): Promise<string | null> {
    return this.box(name).locator(".body").getAttribute("fill");
  }

  async boundsOf(name: string) {
    const bounds = await this.box(name).locator(".body").boundingBox();
    if (!bounds) throw new Error(`${name} is not drawn.`);
    return bounds;
  }

  async expectFromTopToBottom(...names: string[]): Promise<void> {
    const tops = [];
    for (const name of names) tops.push((await this.boundsOf(name)).y);
    expect(tops).toEqual([...new Set(tops)].sort((a, b) => a - b));
  }

  /** Searches, and takes the best match. */
  async find(text: string): Promise<void> {
    const finder = this.page.getByRole("combobox", { name: "Find a node" });
    await finder.fill(text);
    await finder.press("Enter");
  }

  async colourBy(mode: string): Promise<void> {
    await this.page.getByRole("group", { name: "Colour by" }).getByRole("button", { name: mode }).click();
  }

  picker(name: string): Locator {
    return this.page.getByRole("combobox", { name, exact: true });
  }

  async pick(picker: string, label: string): Promise<void> {
    await this.picker(picker).selectOption({ label });
  }

  /** What the panel says under a term. */
  fact(term: string): Locator {
    const heading = this.page.getByRole("term").and(this.page.getByText(term, { exact: true }));
    return this.panel.locator("dl > div").filter({ has: heading }).getByRole("definition");
  }

  async openTable(name: string): Promise<Locator> {
    const dock = this.page.getByRole("region", { name: "Tables" });
    await dock.getByRole("button", { name: new RegExp(`^${name}`) }).click();
    return dock;
  }

  async download(format: "SVG" | "PNG"): Promise<Buffer> {
    const download = this.page.waitForEvent("download");
    await this.page.getByRole("button", { name: format, exact: true }).click();
    return readFileSync(await (await download).path());
  }
}
