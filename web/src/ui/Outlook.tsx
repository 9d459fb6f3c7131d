import { useServer } from "../state/server";

/** Promises that data will appear, unless the server has stopped looking for it. */
export function Outlook({ children }: { children: string }) {
  const following = useServer((server) => server.catalog?.following);
  return (
    <p>
      {following
        ? children
        : "The logs were loaded once. To see what is logged later, start without --reload_interval 0."}
    </p>
  );
}
