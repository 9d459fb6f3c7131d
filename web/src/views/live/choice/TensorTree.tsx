import { useVirtualizer } from "@tanstack/react-virtual";
import { memo, useMemo, useRef, useState } from "react";
import { withEntry } from "../../../state/collections";
import { formatCount } from "../../../ui/format";
import { Icon } from "../../../ui/Icon";
import { setSettings } from "../settings";
import { only, withRule } from "./rules";
import { growTree, listRows, type TreeRow } from "./tree";

const ROW_PX = 22;
const INDENT_PX = 12;
/** A tree of up to this many tensors starts wholly open. A larger one opens its top level. */
const FEW_TENSORS = 24;

interface Props {
  names: readonly string[];
  ticked: ReadonlySet<string>;
}

export const TensorTree = memo(function TensorTree({ names, ticked }: Props) {
  const [opened, setOpened] = useState<ReadonlyMap<string, boolean>>(new Map());
  const tree = useMemo(() => growTree(names), [names]);
  const rows = useMemo(
    () =>
      listRows(
        tree,
        ({ path, children }, depth) =>
          opened.get(path) ??
          (names.length <= FEW_TENSORS || (depth === 0 && children.length <= FEW_TENSORS)),
      ),
    [tree, opened, names],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 4,
  });

  return (
    <div ref={scroller} className="live-tree">
      <ul aria-label="Tensors" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          const { path, children } = row.branch;
          const onFold = () => setOpened(withEntry(opened, path, !row.isOpen));
          return (
            <Row
              key={`${children.length > 0}${path}`}
              row={row}
              top={start}
              ticked={ticked}
              onFold={onFold}
            />
          );
        })}
      </ul>
    </div>
  );
});

interface RowProps {
  row: TreeRow;
  top: number;
  ticked: ReadonlySet<string>;
  onFold(): void;
}

function Row({ row: { branch, depth, isOpen }, top, ticked, onFold }: RowProps) {
  const { path, label, names, children } = branch;
  const tickedCount = names.filter((name) => ticked.has(name)).length;
  const isWhole = tickedCount === names.length;
  return (
    <li style={{ top, height: ROW_PX, paddingLeft: 2 + depth * INDENT_PX }}>
      {children.length > 0 ? (
        <button
          type="button"
          className="live-fold"
          aria-label={`Members of ${path}`}
          aria-expanded={isOpen}
          onClick={onFold}
        >
          <Icon name="chevron" />
        </button>
      ) : (
        <span className="live-fold" />
      )}
      <label title={path}>
        <input
          type="checkbox"
          aria-label={path}
          checked={isWhole}
          ref={(box) => {
            if (box) box.indeterminate = tickedCount > 0 && !isWhole;
          }}
          onChange={() =>
            setSettings(({ tensorRules }) => ({
              tensorRules: withRule(tensorRules, { path, shown: !isWhole }),
            }))
          }
        />
        <span className="clip-start">
          <bdi>{label}</bdi>
        </span>
        {children.length > 0 && <span className="muted">{formatCount(names.length)}</span>}
      </label>
      <button
        type="button"
        className="link live-only"
        aria-label={`Only ${path}`}
        onClick={() => setSettings({ tensorRules: only(path) })}
      >
        Only
      </button>
    </li>
  );
}
