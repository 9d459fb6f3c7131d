/** Ticks or unticks a tensor, or a group: a path that is empty or ends with a separator. */
export interface Rule {
  path: string;
  shown: boolean;
}

export function parseRule(text: string): Rule | undefined {
  const match = /^(show|hide):(.*)$/s.exec(text);
  return match ? { path: match[2], shown: match[1] === "show" } : undefined;
}

export function formatRule({ path, shown }: Rule): string {
  return `${shown ? "show" : "hide"}:${path}`;
}

function covers(path: string, name: string): boolean {
  return name === path || (name.startsWith(path) && /(^|[/.])$/.test(path));
}

/** The last rule that covers a name decides. With none it is shown, so later tensors appear by themselves. */
export function isTicked(rules: readonly Rule[], name: string): boolean {
  return rules.findLast((rule) => covers(rule.path, name))?.shown ?? true;
}

/** Rules that no longer decide anything are dropped, which keeps the URL short. */
export function withRule(rules: readonly Rule[], rule: Rule): Rule[] {
  const kept = rules.filter(({ path }) => !covers(rule.path, path));
  return isTicked(kept, rule.path) === rule.shown ? kept : [...kept, rule];
}

export function only(path: string): Rule[] {
  return withRule([{ path: "", shown: false }], { path, shown: true });
}
