import {
  type Dump,
  fetchDump,
  fetchRows,
  fetchTensor,
  type Step,
  type Subject,
  type Tensor,
} from "../../../api/debug";
import { patternOf } from "../wording";

const MOST_ROWS = 2000;

type Identity = Pick<Tensor, "name" | "node" | "occurrence" | "step_index">;

/** A dump and its chosen tensor, as they were at one moment. */
export interface Inspection {
  subject: Subject;
  /** Differs whenever any answer about the dump may. */
  key: string;
  dump: Dump;
  /** Null in an empty dump. */
  tensor: Tensor | null;
  /** Null where `tensor` is only the default. */
  pickedId: number | null;
  /** The user's last pick, which is looked for in each new capture even if one lacks it. */
  followed: Identity | null;
}

export function hasTensors({ begin, end }: Step): boolean {
  return end > begin;
}

/** The id of the tensor that has the same name in a step, and the same turn in a loop if there is one. */
export async function findNamesake(subject: Subject, step: number, like: Identity): Promise<number | null> {
  const { tensors } = await fetchRows(subject, { step, name: patternOf([like.node]), limit: MOST_ROWS });
  const namesakes = tensors.filter(({ name }) => name === like.name);
  return (namesakes[like.occurrence] ?? namesakes.at(-1))?.id ?? null;
}

/** Ids mean nothing in another capture, so a pick that has not changed since `previous` goes by its name. */
export async function inspect(
  subject: Subject,
  key: string,
  askedId: number | null,
  previous: Inspection | null,
): Promise<Inspection> {
  const isNew = previous?.key !== key;
  const dump = isNew ? await fetchDump(subject) : previous.dump;
  const isJudgedAlike = JSON.stringify(previous?.subject.allowance) === JSON.stringify(subject.allowance);
  const followed = isJudgedAlike && previous?.pickedId === askedId ? previous.followed : null;

  let pickedId = askedId !== null && askedId < dump.tensor_count ? askedId : null;
  if (followed && isNew && dump.steps.length > 0) {
    const step = Math.min(followed.step_index, dump.steps.length - 1);
    pickedId = await findNamesake(subject, step, followed);
  }
  if (pickedId !== null) {
    const tensor = await fetchTensor(subject, pickedId);
    return { subject, key, dump, tensor, pickedId, followed: tensor };
  }
  const tensor = dump.first_bad ?? (dump.tensor_count > 0 ? await fetchTensor(subject, 0) : null);
  return { subject, key, dump, tensor, pickedId, followed };
}
