/** Real time, as opposed to simulated time. */
export interface ElapsedTime {
  readonly wallSeconds: number;
  /** The sum over all threads. Other processes affect it less than `wallSeconds`. */
  readonly cpuSeconds: number;
}

/** Returns a function that gives the time elapsed since this call. */
export function startTimer(): () => ElapsedTime {
  const [startMs, startCpuUsage] = [performance.now(), process.cpuUsage()];
  return () => {
    const { user, system } = process.cpuUsage(startCpuUsage);
    return { wallSeconds: (performance.now() - startMs) / 1e3, cpuSeconds: (user + system) / 1e6 };
  };
}
