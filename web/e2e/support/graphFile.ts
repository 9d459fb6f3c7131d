// Writes a GraphDef in protobuf's text format.

import { writeFileSync } from "node:fs";
import path from "node:path";

export interface GraphNode {
  name: string;
  op: string;
  inputs?: string[];
  device?: string;
  /** Text attributes. */
  attributes?: Record<string, string>;
}

function quoted(text: string): string {
  const spell = (byte: number) =>
    /\w/.test(String.fromCharCode(byte))
      ? String.fromCharCode(byte)
      : `\\${byte.toString(8).padStart(3, "0")}`;
  return `"${Array.from(Buffer.from(text), spell).join("")}"`;
}

function nodeText({ name, op, inputs = [], device = "", attributes = {} }: GraphNode): string {
  const fields = [
    `name: ${quoted(name)} op: ${quoted(op)} device: ${quoted(device)}`,
    ...inputs.map((input) => `input: ${quoted(input)}`),
    ...Object.entries(attributes).map(
      ([key, value]) => `attr { key: ${quoted(key)} value { s: ${quoted(value)} } }`,
    ),
  ];
  return `node { ${fields.join(" ")} }\n`;
}

/** Gives the file's path. */
export function writeGraph(folder: string, nodes: readonly GraphNode[]): string {
  const file = path.join(folder, "graph.pbtxt");
  writeFileSync(file, nodes.map(nodeText).join(""));
  return file;
}
