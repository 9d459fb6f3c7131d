import { displayName } from "../../state/workspace";
import { formatCount } from "../../ui/format";
import { groupDigits } from "../../ui/wording";
import { showAttention } from "./counts";
import { KindIcon } from "./KindIcon";
import { openChart } from "./leads";
import { useDashboardAttention, useFollowingForDashboard } from "./useAttention";

/** The dashboard's most urgent mark, wherever its card is. */
export function AttentionNotice() {
  useFollowingForDashboard();
  const attention = useDashboardAttention((followed) => followed.attention);
  const first = attention?.marks.at(0);
  if (!attention || !first) return null;
  const where = first.run === "." ? "" : ` of ${displayName(first.run)}`;
  return (
    <section className="attention-notice" aria-label="Most urgent mark">
      <button
        type="button"
        title={`${first.tag}${where} ${groupDigits(first.message)}`}
        onClick={() => openChart(first)}
      >
        <KindIcon kind={first.kind} />
        <span>
          <b>{first.tag}</b>
          {where} {groupDigits(first.message)}
        </span>
      </button>
      <button type="button" className="link" onClick={() => showAttention()}>
        {attention.total > 1 ? `List all ${formatCount(attention.total)} marks` : "List marks"}
      </button>
    </section>
  );
}
