// Devices, statuses and costs, on the traces of real jobs.

import { appendFileSync, readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import path from "node:path";
import type { Locator } from "@playwright/test";
import { eventually, expect, test } from "./support/fixtures";

const rowsOf = (table: Locator) => table.locator("tbody tr");

test("colouring by device shows where each op ran, and flags a request that was not honoured", async ({
  dashboard,
  graph,
}) => {
  dashboard.copy("corpus/logs/tf1-placement/placed");
  await dashboard.open("#view=graphs");
  await graph.colourBy("Device");
  await expect(graph.legend).toContainText("CPU:0");
  await expect(graph.legend).toContainText("CPU:1");
  await expect(graph.box("asks_for_gpu")).toContainText("CPU:0");
  await expect(graph.box("asks_for_gpu").locator("[data-mark=unhonoured]")).toBeVisible();
  await expect(graph.surface.locator("[data-mark=crossing]").first()).toBeVisible();

  await graph.find("layer2/matmul");
  await expect(graph.box("layer2/matmul")).toContainText("CPU:1");
  expect(await graph.fillOf("layer2/matmul")).not.toBe(await graph.fillOf("asks_for_gpu"));
  expect(await graph.fillOf("Square")).toBe(await graph.fillOf("asks_for_gpu"));

  await graph.find("asks_for_gpu");
  await expect(graph.fact("Device")).toContainText("CPU:0");
  await expect(graph.fact("Asks for")).toContainText(/GPU:0.*Not honoured/);
});

test("without a trace or a log, a request is shown as a request", async ({ dashboard, graph }) => {
  dashboard.source = dashboard.copy("graphs/tensorflow-2.15/checkpoint/model.ckpt.meta", "model.ckpt.meta");
  await dashboard.open("#colourBy=device");
  await expect(graph.legend).toContainText("Asks for CPU:1");
  await expect(graph.surface.getByText("asks for CPU:1").first()).toBeVisible();

  const table = await graph.openTable("Ops");
  await table.getByRole("searchbox", { name: "Filter ops" }).fill("CPU:1");
  await expect(rowsOf(table).first()).toContainText("asks for CPU:1");
  await rowsOf(table).first().click();
  await expect(graph.fact("Device")).toContainText("Not known");
  await expect(graph.fact("Asks for")).toContainText("CPU:1");
});

test("an op that was optimised away says how, and leads to the op that did its work", async ({
  dashboard,
  graph,
}) => {
  dashboard.copy("corpus/logs/tf1-placement/rewritten");
  rmSync(path.join(dashboard.logdir, "placement.log"));
  await dashboard.open("#view=graphs&colourBy=status");
  await expect(graph.box("twin_a")).toContainText("merged");

  await graph.find("conv/conv2d");
  await expect(graph.fact("Status")).toContainText(/optimised.*Fused into/);
  await expect(graph.fact("Device")).toContainText(/CPU:0.*Inferred/);
  await graph.fact("Status").getByRole("button", { name: "conv/relu" }).click();
  await expect(graph.fact("Ran as")).toHaveText("_FusedConv2D");
});

test("a loop's body has its count, and a dead branch did not run", async ({ dashboard, graph }) => {
  dashboard.copy("corpus/logs/tf1-placement/control-flow");
  await dashboard.open("#view=graphs");
  await graph.find("while/body");
  await expect(graph.fact("Count")).toHaveText("5");
  await graph.find("cond/not_taken");
  await expect(graph.fact("Status")).toContainText("not run");
});

test("picking a worker shows where that worker's step ran", async ({ dashboard, graph }) => {
  dashboard.copy("corpus/logs/tf1-distributed");
  await dashboard.open("#view=graphs&colourBy=device");
  await graph.find("hidden/Relu");
  await expect(graph.fact("Device")).toContainText(/chief\/0 CPU:0.*worker\/0 CPU:0/);

  const fills = new Set<string | null>();
  for (const [worker, other] of [
    ["worker/0", "chief/0"],
    ["chief/0", "worker/0"],
  ]) {
    await graph.pick("Worker", worker);
    await expect(graph.fact("Device")).toContainText(`${worker} CPU:0`);
    await expect(graph.fact("Device")).not.toContainText(other);
    await expect(graph.box("hidden/Relu")).toContainText(worker);
    fills.add(await graph.fillOf("hidden/Relu"));
  }
  expect(fills.size).toBe(2);
  await graph.find("hidden/kernel VariableV2");
  await expect(graph.fact("Device")).toContainText("ps/0 CPU:0");
});

test("the tables list each task's device, and the transfers between them", async ({ dashboard, graph }) => {
  dashboard.copy("corpus/logs/tf1-distributed");
  await dashboard.open("#view=graphs");
  const devices = await graph.openTable("Devices");
  await expect(rowsOf(devices)).toHaveText([/chief\/0 CPU:0/, /ps\/0 CPU:0/, /worker\/0 CPU:0/]);

  const transfers = await graph.openTable("Transfers");
  const kernel = rowsOf(transfers).filter({ hasText: /^hidden\/kernel\/read.*ps\/0.*chief\/0/ });
  await kernel.click();
  await expect(graph.box("hidden/kernel/read")).toHaveAttribute("aria-selected", "true");
});

test("a device that does next to nothing is exposed, and so is one that was only asked for", async ({
  dashboard,
  graph,
}) => {
  dashboard.copy("graphs/tensorflow-2.15/session");
  await dashboard.open("#view=graphs");
  const devices = await graph.openTable("Devices");
  await expect(rowsOf(devices)).toHaveText([/^CPU:0 \d/, /^CPU:1 nearly idle/, /^GPU:0 only requested/]);
});

test("the view follows a job's new traces, and what is open stays open", async ({ dashboard, graph }) => {
  dashboard.copy("corpus/logs/tf1-estimator");
  const [name] = readdirSync(dashboard.logdir).filter((file) => file.includes("tfevents"));
  const file = path.join(dashboard.logdir, name);
  const events = readFileSync(file);
  const cut = events.indexOf("step_26");
  truncateSync(file, cut);
  await dashboard.open("#view=graphs");
  await expect(graph.picker("Step")).toContainText("Latest (step_15)");
  await graph.find("conv/Relu");
  const before = await graph.fact("Time").innerText();

  appendFileSync(file, events.subarray(cut));
  await expect(graph.picker("Step")).toContainText("Latest (step_55)");
  await expect(graph.fact("Time")).not.toHaveText(before);
  await expect(graph.box("conv/Relu")).toHaveAttribute("aria-selected", "true");
});

test.describe("on an Estimator's traces", () => {
  test.beforeEach(async ({ dashboard }) => {
    dashboard.copy("corpus/logs/tf1-estimator");
    await dashboard.open("#view=graphs");
  });

  test("each colouring has its legend, and says the same in words", async ({ graph }) => {
    await graph.pick("Step", "step_6");
    await graph.colourBy("Status");
    await expect(graph.legend).toContainText("ran (130)");
    await expect(graph.legend).toContainText("not run (257)");

    await graph.colourBy("Time");
    await expect(graph.legend).toContainText(/Time.*[µm]s/);
    await expect(graph.box("conv")).toContainText(/\d [µm]s/);
    expect(await graph.fillOf("conv")).not.toBe(await graph.fillOf("Saver"));

    await graph.colourBy("Memory");
    await expect(graph.legend).toContainText(/Memory.*B/);
    await expect(graph.box("conv")).toContainText(/\d \w*B/);
  });

  test("the op table sorts, filters, and shares its selection with the picture", async ({ graph }) => {
    const table = await graph.openTable("Ops");
    const time = table.getByRole("columnheader", { name: "Time" });
    await expect(time).toHaveAttribute("aria-sort", "descending");
    const slowest = graph.panel.getByRole("region", { name: "Slowest ops" }).getByRole("button").first();
    await expect(rowsOf(table).first()).toContainText(await slowest.innerText());

    await table.getByRole("button", { name: "Name", exact: true }).click();
    await table.getByRole("searchbox", { name: "Filter ops" }).fill("logits/MatMul");
    await eventually(async () => {
      const names = await rowsOf(table).locator("td:first-child").allTextContents();
      expect(names.at(-1)).toBe("logits/MatMul");
      expect(names).toEqual(names.filter((name) => /logits\/MatMul/.test(name)).sort());
    });

    await rowsOf(table).last().click();
    await expect(graph.box("logits/MatMul")).toHaveAttribute("aria-selected", "true");
    await table.getByRole("searchbox", { name: "Filter ops" }).clear();
    await graph.box("logits/BiasAdd").click();
    await expect(table.getByRole("row", { selected: true })).toContainText("logits/BiasAdd");
  });

  test("steps can be picked, averaged and subtracted", async ({ graph }) => {
    await graph.find("conv/Relu");
    const times = new Set<string>();
    for (const step of ["step_6", "step_26", "Average of all 6"]) {
      await graph.pick("Step", step);
      await eventually(async () => expect(times).not.toContain(await graph.fact("Time").innerText()));
      times.add(await graph.fact("Time").innerText());
    }

    await graph.pick("Step", "step_26");
    await graph.pick("Compare with", "step_6");
    await expect(graph.legend).toContainText("Change in time");
    await expect(graph.fact("Time")).toContainText(/[+−]\d.* from /);
    await expect(graph.box("conv/Relu")).toContainText(/[+−]\d/);

    await graph.pick("Compare with", "step_26");
    await expect(graph.legend).toContainText("The two steps do not differ.");
  });
});
