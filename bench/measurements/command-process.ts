import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ElapsedTime, startTimer } from './timer';

export interface CommandUsage extends ElapsedTime {
  readonly peakMemoryMb: number;
}

/** Runs the bundled command at `commandPath` in a new process, and returns the resources that it used. Throws unless it exits with 0. */
export async function measureCommand(commandPath: string, args: string[]): Promise<CommandUsage> {
  const usagePath = join(__dirname, `usage-${process.pid}.json`);
  const exitHook = `import { writeFileSync } from 'node:fs';
    process.on('exit', () => writeFileSync(${JSON.stringify(usagePath)}, JSON.stringify(process.resourceUsage())));`;
  const getElapsedTime = startTimer();
  const nodeArgs = ['--import', `data:text/javascript,${encodeURIComponent(exitHook)}`, commandPath, ...args];
  await promisify(execFile)(process.execPath, nodeArgs, { maxBuffer: Infinity });
  const { userCPUTime, systemCPUTime, maxRSS }: NodeJS.ResourceUsage = JSON.parse(readFileSync(usagePath, 'utf8'));
  return { wallSeconds: getElapsedTime().wallSeconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMemoryMb: maxRSS / 1024 };
}
