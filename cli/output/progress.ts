import { Clients } from '../../lambda/api';
import { printLines } from './terminal';

const PROGRESS_INTERVAL_MS = 5000;
const MIDDLEWARE_NAME = 'countCallsForProgress';

/** Runs `read`, and prints a line to stderr every 5 seconds with the CloudFormation and Organizations calls that `clients` have completed. */
export async function runWithProgress<Result>(clients: Clients, stackName: string, read: () => Promise<Result>): Promise<Result> {
  return runWithProgressLines(clients, (callSummary) => `Reading stack ${stackName}: ${callSummary}`, read);
}

/** As `runWithProgress`, with the line that `formatLine` returns. `callSummary` has the elapsed time and the completed calls. */
export async function runWithProgressLines<Result>(
  clients: Clients, formatLine: (callSummary: string) => string, read: () => Promise<Result>,
): Promise<Result> {
  let [elapsedMs, callCount, lastCall] = [0, 0, ''];
  const countCall = (next: (args: any) => Promise<any>, { commandName }: { commandName?: string }) => async (args: any) => {
    const result = await next(args);
    const { StackSetName } = args.input;
    callCount++;
    lastCall = `, last ${commandName!.replace(/Command$/, '')}${StackSetName ? ` for ${StackSetName}` : ''}`;
    return result;
  };
  const options = { step: 'initialize', name: MIDDLEWARE_NAME, override: true } as const;
  clients.cloudFormation.middlewareStack.add(countCall, options);
  clients.organizations.middlewareStack.add(countCall, options);

  const timer = setInterval(() => {
    elapsedMs += PROGRESS_INTERVAL_MS;
    printLines([{ text: formatLine(`${elapsedMs / 1000} s, ${callCount} call(s)${lastCall}`), style: 'dim' }], process.stderr);
  }, PROGRESS_INTERVAL_MS);
  try {
    return await read();
  } finally {
    clearInterval(timer);
  }
}
