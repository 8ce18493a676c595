import { Clients, StackStatus } from '../../lambda/api';
import { createCommandClients } from '../aws/session';
import { readStackStatus } from '../aws/stack';
import { ExitCode } from '../exit-code';
import { StatusOptions } from '../options';
import { runWithProgress } from '../output/progress';
import { printJson, printLines } from '../output/terminal';
import { formatStatus } from '../status/format-status';
import { watchStatus } from '../status/watch';

export async function runStatus(stackName: string, options: StatusOptions): Promise<number> {
  const { healthy } = await (options.watch ? watchStatus : printStatus)(createCommandClients(options), stackName, options.json ?? false);
  return healthy ? ExitCode.OK : ExitCode.FAILED;
}

async function printStatus(clients: Clients, stackName: string, json: boolean): Promise<StackStatus> {
  const status = await runWithProgress(clients, stackName, () => readStackStatus(clients, stackName));
  if (json) printJson(status);
  else printLines(formatStatus(status));
  return status;
}
