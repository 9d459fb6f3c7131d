// Pairs eval runs with the train run of the same model, from their names alone.

export interface Membership {
  /** The name of the train run. A run that is paired with nothing leads itself. */
  leader: string;
  /** 0 for the leader, then 1, 2... for its eval runs. */
  variant: number;
}

export type Families = ReadonlyMap<string, Membership>;

/** More eval runs than this could not be told apart by their dashes, so the rest keep their own hues. */
export const MOST_VARIANTS = 4;

const TRAIN_WORD = /^train(ing)?$/i;
const EVAL_WORD = /^(eval|evaluation|val|valid|validation|test|testing|dev)\d*$/i;

/** The root run, ".", has no words, so that it pairs with "eval". */
function words(name: string): string[] {
  return name.split(/[/_\-. ]+/).filter((word) => word !== "");
}

function modelKey(nameWords: readonly string[], roleIndex = -1): string {
  return nameWords.filter((_, index) => index !== roleIndex).join("/");
}

/** The models that an eval run could belong to, the likeliest first. */
function modelsOfEvalRun(name: string, roleIndex: number): string[] {
  const folderWords = words(name.slice(0, name.lastIndexOf("/") + 1));
  const models = [modelKey(words(name), roleIndex)];
  // Estimator names its evaluations "model/eval_NAME".
  if (roleIndex === folderWords.length) models.push(modelKey(folderWords));
  return models;
}

export function findFamilies(names: readonly string[]): Families {
  const families = new Map<string, Membership>();
  const leaderOfModel = new Map<string, string>();
  const evalRuns: { name: string; models: string[] }[] = [];

  for (const name of names) {
    families.set(name, { leader: name, variant: 0 });
    const nameWords = words(name);
    const roleIndex = nameWords.findLastIndex((word) => TRAIN_WORD.test(word) || EVAL_WORD.test(word));
    const wholeName = modelKey(nameWords);
    // Any run can lead the runs named after it, even "test_lr", but one that says "train" comes first.
    if (!leaderOfModel.has(wholeName)) leaderOfModel.set(wholeName, name);
    if (roleIndex < 0) continue;
    if (TRAIN_WORD.test(nameWords[roleIndex])) leaderOfModel.set(modelKey(nameWords, roleIndex), name);
    else evalRuns.push({ name, models: modelsOfEvalRun(name, roleIndex) });
  }

  const variantsTaken = new Map<string, number>();
  for (const { name, models } of evalRuns) {
    const partner = models.map((model) => leaderOfModel.get(model)).find((found) => found !== undefined);
    if (partner === undefined) continue;
    const leader = families.get(partner)?.leader ?? partner;
    const variant = (variantsTaken.get(leader) ?? 0) + 1;
    if (variant > MOST_VARIANTS) continue;
    variantsTaken.set(leader, variant);
    families.set(name, { leader, variant });
  }
  return families;
}
