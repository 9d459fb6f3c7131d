import type { ReactNode } from "react";

interface Props {
  title: string;
  /** A wait is usually over at once, so its text fades in late rather than flashing. */
  waiting?: boolean;
  children?: ReactNode;
}

/** Fills a pane that has nothing to show, with the reason. */
export function Placeholder({ title, waiting, children }: Props) {
  return (
    <div className={waiting ? "placeholder waiting" : "placeholder"}>
      <div>
        <h2>{title}</h2>
        {children}
      </div>
    </div>
  );
}
