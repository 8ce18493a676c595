import { DEFAULT_UNKNOWNS, Unknowns } from '../../../simulator/unknowns';
import { PROBES } from './probes';
import { ProbeEnvironment, ProbeSession } from './session';

/**
 * Runs every probe, prints one line for each answer, and deletes the stack sets that the probes created.
 * Returns false if a probe or a deletion failed, or if an answer differs from what the library expects.
 */
export async function runProbes(environment: ProbeEnvironment, printLine: (line: string) => void): Promise<boolean> {
  let isAsExpected = true;
  const printError = (subject: string, error: unknown): void => {
    isAsExpected = false;
    printLine(`ERROR    ${subject}: ${error}`);
  };
  for (const [probeName, probe] of Object.entries(PROBES)) {
    const session = new ProbeSession(environment);
    try {
      for await (const [name, { value, evidence }] of probe(session, environment)) {
        const isExpected = value === (DEFAULT_UNKNOWNS[name as keyof Unknowns] ?? true);
        isAsExpected &&= isExpected;
        printLine(`${isExpected ? 'expected' : 'DIFFERS '} ${name} = ${value} (${evidence})`);
      }
    } catch (error) {
      printError(probeName, error);
    }
    for (const stackSet of session.stackSets) {
      await stackSet.deleteStackSet().catch((error) => printError(`Delete the stack set ${stackSet.input.StackSetName} manually`, error));
    }
  }
  return isAsExpected;
}
