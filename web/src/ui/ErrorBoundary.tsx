import { Component, type ReactNode } from "react";
import { describeError } from "../api/http";
import { Placeholder } from "./Placeholder";

/** Keeps a fault in one view from blanking the whole page. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { message: string | null }> {
  override state: { message: string | null } = { message: null };

  static getDerivedStateFromError(error: unknown) {
    return { message: describeError(error) };
  }

  override render() {
    if (this.state.message === null) return this.props.children;
    return (
      <Placeholder title="This view failed">
        <p role="alert">{this.state.message}</p>
        <button type="button" className="outlined" onClick={() => location.reload()}>
          Reload the page
        </button>
      </Placeholder>
    );
  }
}
