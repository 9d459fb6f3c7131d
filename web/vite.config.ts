import { defineConfig } from "vitest/config";
import { finalSlash } from "./src/bundling/finalSlash.ts";

export default defineConfig({
  // Relative, so that the page works under any proxy prefix.
  base: "./",
  plugins: [finalSlash()],
  build: { target: "es2022", modulePreload: { polyfill: false }, reportCompressedSize: false },
  server: {
    proxy: {
      "/api": { target: process.env.TENSORGLASS_URL ?? "http://127.0.0.1:6006", changeOrigin: true },
    },
  },
  test: { include: ["src/**/*.test.ts"] },
});
