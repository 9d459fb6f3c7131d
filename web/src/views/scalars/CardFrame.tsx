import { type KeyboardEvent, type ReactNode, type Ref, useState } from "react";
import { toggled } from "../../state/collections";
import { Afterwards } from "../../ui/Afterwards";
import { ErrorBoundary } from "../../ui/ErrorBoundary";
import { Icon, IconButton } from "../../ui/Icon";
import { CardBadge } from "../attention/CardBadge";
import { ActionsSlotContext, CardIdContext } from "../cards/context";
import { CardProblem } from "../cards/parts";
import { ChartButtons, editCard } from "../charts/ChartButtons";
import { Description } from "./Description";
import type { CardEntry } from "./data/cards";
import { FullScreenButton } from "./FullScreenButton";
import { KINDS } from "./kinds";
import { toggleFullScreen, useScalarSettings } from "./settings";

function togglePin(id: string): void {
  useScalarSettings.setState(({ pinned }) => ({ pinned: toggled(pinned, id) }));
}

type KeyActions = Record<string, ((id: string) => void) | undefined>;

const KEY_ACTIONS: KeyActions = { f: toggleFullScreen, p: togglePin };
const TAKES_LETTERS = 'textarea, select, input:not([type="range"], [type="checkbox"], [type="radio"])';

interface Props {
  ref?: Ref<HTMLElement>;
  card: CardEntry;
  isFullScreen: boolean;
  /** Follows the title. */
  hint?: ReactNode;
  keyActions?: KeyActions;
  children: ReactNode;
}

/** What cards of all kinds have: a title, a pin, full screen, and a bound to the harm that a fault can do. */
export function CardFrame({ ref, card, isFullScreen, hint, keyActions, children }: Props) {
  const { id, kind, tag, description } = card;
  const isPinned = useScalarSettings((settings) => settings.pinned.includes(id));
  const [actionsSlot, setActionsSlot] = useState<HTMLElement | null>(null);

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.target instanceof Element && event.target.matches(TAKES_LETTERS)) return;
    const ownActions: KeyActions = card.isPreview ? {} : { ...KEY_ACTIONS, e: () => editCard(card) };
    const action = keyActions?.[event.key] ?? ownActions[event.key];
    if (!action) return;
    // Or the letter would be typed into a field that the action focuses.
    event.preventDefault();
    action(id);
  }

  return (
    <section
      ref={ref}
      className="card"
      aria-label={tag}
      data-card-kind={kind}
      data-card-tag={tag}
      onKeyDown={onKeyDown}
    >
      <header className="card-header">
        {kind !== "scalars" && (
          <span className="card-kind" title={KINDS[kind].title}>
            <Icon name={card.heatMap ? "heatMap" : KINDS[kind].icon} />
          </span>
        )}
        <h3 className="clip-start" title={description ? `${tag}\n${description}` : tag}>
          <bdi>{tag}</bdi>
        </h3>
        <Description text={description} />
        {hint}
        <Afterwards>
          <CardBadge card={card} />
          <div className="card-buttons">
            <div ref={setActionsSlot} className="card-actions" />
            {!card.isPreview && (
              <div className="card-actions">
                <ChartButtons card={card} />
                <IconButton icon="pin" label="Pin" aria-pressed={isPinned} onClick={() => togglePin(id)} />
                <FullScreenButton id={id} isFullScreen={isFullScreen} />
              </div>
            )}
          </div>
        </Afterwards>
      </header>
      <CardIdContext value={id}>
        <ActionsSlotContext value={actionsSlot}>
          <ErrorBoundary
            fallback={(message, retry) => (
              <CardProblem error={`This card failed: ${message}`} onRetry={retry} />
            )}
          >
            {children}
          </ErrorBoundary>
        </ActionsSlotContext>
      </CardIdContext>
    </section>
  );
}
