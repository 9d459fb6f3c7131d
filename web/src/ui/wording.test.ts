import { expect, test } from "vitest";
import { formatTimes, groupDigits } from "./wording";

test.each([
  "is NaN at step 1,267, and not finite at 1,733 points up to its last, step 2,999",
  "stalls at exactly 1234 from step 10,000 to 2,000,000",
  "spikes to 2500 at step 4,200, 1,500 deviations from 0.12345",
  "diverges after step 1,000, from 1200 to 1.5e+06",
  "A record at byte offset 1,048,576 fails its checksum; 20,480 bytes skipped.",
  "Also at steps 1,100, 1,200 and 3,000 more.",
  'Port 6006 is taken by pid 12345. See `run-to step 1267`, "the 2048 runs" and logs/step 1000_b.',
])("steps and counts are grouped, and nothing else: %s", (sentence) => {
  expect(groupDigits(sentence.replace(/(?<=\d),(?=\d)/g, ""))).toBe(sentence);
  expect(groupDigits(sentence)).toBe(sentence);
});

test("a mean count is grouped before its point", () => {
  expect([12_000, 1234.567, 2].map(formatTimes)).toEqual(["12,000", "1,234.57", "2"]);
});
