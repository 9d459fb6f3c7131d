import { existsSync } from "node:fs";
import path from "node:path";
import { defineConfig } from "@playwright/test";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => path.join(folder, name)),
  );
  const found = process.env.CHROMIUM_BINARY ?? candidates.find(existsSync);
  if (!found) throw new Error("No Chromium on PATH. Install the package chromium, or set CHROMIUM_BINARY.");
  return found;
}

export default defineConfig({
  testDir: "e2e",
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // Generous, because no test is about speed and the machine may be busy.
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1400, height: 800 },
    colorScheme: "light",
    timezoneId: "UTC",
    launchOptions: { executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] },
  },
});
