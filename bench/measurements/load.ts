import { createRequire } from 'node:module';
import { runAsEntryPoint } from './entry-point';
import { startTimer } from './timer';

/** Measures the time to load the CommonJS module at `path`. */
export default runAsEntryPoint(({ path }: { path: string }) => {
  const getElapsedTime = startTimer();
  createRequire(__filename)(path);
  return getElapsedTime();
});
