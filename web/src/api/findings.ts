import { request } from "./http";

export interface Finding {
  code: string;
  severity: "info" | "warning" | "error";
  path: string;
  message: string;
  fix: string;
}

export async function fetchFindings(): Promise<Finding[]> {
  const reply: { findings: Finding[] } = await (await request("api/findings")).json();
  return reply.findings;
}
