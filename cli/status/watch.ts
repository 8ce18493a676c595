import { setTimeout as sleep } from 'node:timers/promises';
import { Clients, hasErrorName, StackStatus } from '../../lambda/api';
import { readStackStatus, requireStack } from '../aws/stack';
import { runWithProgress } from '../output/progress';
import { escapeControlCharacters, printJson, printLines } from '../output/terminal';
import { formatStatus } from './format-status';

const MIN_POLL_INTERVAL_MS = 3000;

/** Prints the status until nothing is in progress, and returns the last one. Redraws a terminal, and otherwise prints each change. */
export async function watchStatus(clients: Clients, stackName: string, json: boolean): Promise<StackStatus> {
  // A deleted stack can be described only by its id.
  const stackId = (await requireStack(clients, stackName)).StackId!;
  let previousState = '';
  let drawnRowCount = 0;
  for (;;) {
    const startedAt = Date.now();
    const readStatus = (): Promise<StackStatus> => readStackStatus(clients, stackId).catch((error) => {
      // The state table or a stack set was deleted during the read.
      if (!hasErrorName(error, 'ResourceNotFoundException', 'StackSetNotFoundException')) throw error;
      return readStackStatus(clients, stackId);
    });
    // After the first status, a progress line would shift the rows that `redrawStatus` erases.
    const status = await (previousState ? readStatus() : runWithProgress(clients, stackName, readStatus));
    const state = JSON.stringify(status, (key, value) => (key === 'seconds' ? undefined : value));
    if (process.stdout.isTTY && !json) drawnRowCount = redrawStatus(status, drawnRowCount);
    else if (state !== previousState && json) printJson(status, { oneLine: true });
    else if (state !== previousState) printLines([...previousState ? [''] : [], ...formatStatus(status)]);
    previousState = state;
    if (!status.inProgress) return status;
    // This command shares the StackSets rate limit with the rollout, so it reads for at most a quarter of the time.
    await sleep(Math.max(MIN_POLL_INTERVAL_MS, 3 * (Date.now() - startedAt)));
  }
}

/** Returns the number of rows drawn. While in progress, the output is cut to the window, because rows that scroll away cannot be erased. */
function redrawStatus(status: StackStatus, drawnRowCount: number): number {
  const { stdout } = process;
  const lines = formatStatus(status).map((line) => (typeof line === 'string' ? { text: line } : line));
  const visibleLines = status.inProgress && stdout.rows > 0
    ? lines.slice(0, stdout.rows - 1).map((line) => ({ ...line, text: escapeControlCharacters(line.text).slice(0, stdout.columns - 1) }))
    : lines;
  stdout.moveCursor(0, -drawnRowCount);
  stdout.clearScreenDown();
  printLines(visibleLines);
  return visibleLines.length;
}
