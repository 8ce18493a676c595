/** An input or result of one Lambda execution environment at simulated time `now`. Timers and requests are indexed from 0 in creation order. */
export type RecordingEntry = { readonly now: number } & (
  | { readonly environment: Record<string, string>; readonly source: string }
  | { readonly event: unknown }
  | { readonly timerIndex: number }
  | { readonly requestIndex: number; readonly status: number; readonly headers?: Record<string, string>; readonly body: string }
  | { readonly result: unknown }
);
