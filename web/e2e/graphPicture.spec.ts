// Opening, finding and moving about.

import { eventually, expect, test } from "./support/fixtures";

test.describe("on an Estimator's graph", () => {
  test.beforeEach(async ({ dashboard, graph }) => {
    dashboard.copy("corpus/logs/tf1-estimator");
    await dashboard.open("#view=graphs");
    await expect(graph.box("conv")).toBeVisible();
  });

  test("the model reads from input to loss, with the plumbing beside it", async ({ graph }) => {
    const model = ["IteratorGetNext", "conv", "hidden", "logits", "sparse_softmax_cross_entropy_loss"];
    await graph.expectFromTopToBottom(...model);
    for (const name of model) await expect(graph.box(name)).toBeInViewport({ ratio: 1 });

    const hidden = await graph.boundsOf("hidden");
    for (const plumbing of ["Optimiser", "Saver", "Initialiser", "Summaries"]) {
      expect((await graph.boundsOf(plumbing)).x).toBeGreaterThan(hidden.x + hidden.width);
    }
    await expect(graph.box("gradients")).toHaveCount(0);
  });

  test("plumbing can be drawn among the model", async ({ graph }) => {
    await graph.panel.getByRole("checkbox", { name: "Optimiser" }).uncheck();
    await expect(graph.box("gradients")).toHaveCount(1);
    await expect(graph.box("Optimiser")).toHaveCount(0);
  });

  test("a scope opens and closes, and a link keeps it open", async ({ graph, page }) => {
    await graph.box("conv").dblclick();
    await expect(graph.box("conv/Conv2D")).toBeVisible();
    await graph.expectFromTopToBottom("conv/Conv2D", "conv/BiasAdd", "conv/Relu");
    await expect(graph.surface.getByText("?×6×6×2").first()).toBeVisible();

    await expect(page).toHaveURL(/open=scope:conv/);
    await page.reload();
    await expect(graph.box("conv/Conv2D")).toBeVisible();

    await graph.toggle("conv");
    await expect(graph.box("conv")).toHaveAttribute("aria-expanded", "false");
    await expect(graph.box("conv/Conv2D")).toHaveCount(0);
  });

  test("a search opens the way to a node, whose panel has its attributes and neighbours", async ({
    graph,
    page,
  }) => {
    await page.keyboard.press("/");
    await page.keyboard.type("conv2d");
    await expect(page.getByRole("listbox", { name: "Matches" })).toContainText("Conv2DBackpropFilter");
    await page.keyboard.press("Enter");
    await expect(graph.box("conv/Conv2D")).toHaveAttribute("aria-selected", "true");
    await expect(graph.box("conv/Conv2D")).toBeInViewport();
    await expect(graph.fact("strides")).toHaveText("[1, 1, 1, 1]");
    await expect(graph.fact("padding")).toContainText("VALID");

    await graph.panel.getByRole("button", { name: "conv/BiasAdd", exact: true }).click();
    await expect(graph.box("conv/BiasAdd")).toHaveAttribute("aria-selected", "true");
  });

  test("tracing fades what does not feed a box, or is not fed by it", async ({ dashboard, graph }) => {
    await graph.box("hidden").click();
    await dashboard.button("Trace inputs").click();
    await expect(graph.box("logits")).not.toHaveCSS("opacity", "1");
    await expect(graph.box("conv")).toHaveCSS("opacity", "1");

    await dashboard.button("Trace inputs").click();
    await dashboard.button("Trace outputs").click();
    await expect(graph.box("conv")).not.toHaveCSS("opacity", "1");
    await expect(graph.box("logits")).toHaveCSS("opacity", "1");
  });

  test("a drag pans, the wheel zooms about the pointer, and the minimap jumps", async ({ graph, page }) => {
    const start = await graph.boundsOf("conv");
    const grip = { x: start.x + start.width / 2, y: start.y + start.height / 2 };
    await page.mouse.move(grip.x, grip.y);
    await page.mouse.down();
    await page.mouse.move(grip.x + 100, grip.y + 40, { steps: 4 });
    await page.mouse.up();
    const panned = await graph.boundsOf("conv");
    expect([panned.x - start.x, panned.y - start.y].map(Math.round)).toEqual([100, 40]);
    await expect(graph.box("conv")).toHaveAttribute("aria-selected", "false");

    await page.mouse.wheel(0, -600);
    await eventually(async () => {
      const zoomed = await graph.boundsOf("conv");
      expect(zoomed.width).toBeGreaterThan(2 * start.width);
      expect(zoomed.x + zoomed.width / 2).toBeCloseTo(grip.x + 100, -1);
    });

    const minimap = page.getByRole("img", { name: "Minimap" });
    const { width = 0, height = 0 } = (await minimap.boundingBox()) ?? {};
    await minimap.click({ position: { x: width / 3, y: height - 2 } });
    await expect(graph.box("conv")).not.toBeInViewport();

    await page.getByRole("button", { name: "Fit the graph" }).click();
    await expect(graph.box("conv")).toBeInViewport({ ratio: 1 });
  });

  test("the keyboard selects, opens and leaves a box", async ({ graph, page }) => {
    await graph.box("hidden").click();
    await page.keyboard.press("ArrowDown");
    await expect(graph.box("logits")).toHaveAttribute("aria-selected", "true");
    await page.keyboard.press("Enter");
    await expect(graph.box("logits/MatMul")).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(graph.panel.getByRole("heading", { name: "Whole graph" })).toBeVisible();
  });

  test("the picture is exported whole, as SVG and as PNG", async ({ graph }) => {
    await graph.colourBy("Time");
    await expect(graph.legend).toContainText("Time");
    const svg = String(await graph.download("SVG"));
    for (const word of ["conv", "hidden", "logits", "Optimiser", "Time"]) expect(svg).toContain(`>${word}<`);

    const png = await graph.download("PNG");
    expect(png.toString("latin1", 1, 4)).toBe("PNG");
    const [, width, height] = /width="(\d+)" height="(\d+)"/.exec(svg) ?? [];
    expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([2 * Number(width), 2 * Number(height)]);
  });

  test("the help drawer lists the view's marks", async ({ dashboard, page }) => {
    await dashboard.button("Marks and shortcuts").click();
    await expect(page.getByRole("dialog", { name: "Marks and shortcuts" })).toContainText("Repeated blocks");
  });
});

test("the graph's code is fetched only once its tab is chosen", async ({ dashboard, graph, page }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  dashboard.copy("corpus/logs/tf1-estimator");
  await dashboard.open();
  await expect(page.locator("[data-drawn-points]").first()).toBeVisible();
  expect(fetched.filter((url) => /graph/i.test(url))).toEqual([]);

  await dashboard.button("Graph").click();
  await expect(graph.box("conv")).toBeVisible();
  expect(fetched.filter((url) => /GraphView.*\.js/.test(url))).toHaveLength(1);
});

test("the view works under a proxy's prefix", async ({ dashboard, graph, page }) => {
  dashboard.copy("corpus/logs/tf1-graph-only");
  const proxy = await dashboard.serveBehindProxy();
  await page.goto(`${proxy.url}/#view=graphs`);
  await expect(graph.surface.getByRole("treeitem").first()).toBeVisible();
  expect(proxy.strays).toEqual([]);
});
