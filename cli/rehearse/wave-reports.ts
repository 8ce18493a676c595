import { FinishedAttempt, Run, StackEvent } from '../../simulator';
import { mergeTimeSpans, RehearsalPhase, WaveReport } from './report';

/** Returns the phase that the event starts, or undefined unless it is an `_IN_PROGRESS` event of the root stack itself. */
export function getEventPhase({ resourceType, logicalId, stackName, parentId, status }: StackEvent): RehearsalPhase | undefined {
  if (resourceType !== 'AWS::CloudFormation::Stack' || logicalId !== stackName || parentId || !status.endsWith('_IN_PROGRESS')) return undefined;
  return status.includes('ROLLBACK') ? 'rollback' : /CLEANUP|DELETE/.test(status) ? 'removal' : 'deploy';
}

/**
 * Groups the attempts of `run` by phase, stage and run order, and then by stack set.
 * `runOrders` is keyed by stack set name, `accountNames` by id.
 */
export function buildWaveReports(
  run: Run, runOrders: Map<string, number>, accountNames: Map<string, string>, findStageName: (stackSet: string, time: number) => string | undefined,
): WaveReport[] {
  const phaseEvents = run.events.filter(getEventPhase);
  const getPhase = (time: number): RehearsalPhase => {
    const phase = getEventPhase(phaseEvents.findLast((event) => event.time <= time) ?? phaseEvents[0]) ?? 'deploy';
    // After a first deployment, the provider removes untargeted instances when the stack operation has already ended.
    return phase === 'deploy' && time > run.start + run.seconds ? 'removal' : phase;
  };
  const getStage = ({ stackSet, start }: FinishedAttempt): string | undefined => (
    getPhase(start) === 'deploy' ? findStageName(stackSet, start - run.start) : undefined
  );
  const sortedAttempts = run.attempts.toSorted((a, b) => a.start - b.start || a.end - b.end);
  const attemptsByWave = Map.groupBy(sortedAttempts, (attempt) => (
    [getPhase(attempt.start), getStage(attempt), runOrders.get(attempt.stackSet)].join()
  ));
  return [...attemptsByWave.values()].map((waveAttempts) => {
    const attemptsByStackSet = Map.groupBy(waveAttempts, (attempt) => attempt.stackSet);
    const stackSets = [...attemptsByStackSet.keys()].sort().map((name) => {
      const attempts = attemptsByStackSet.get(name)!.map(({ account, region, action, status, reason, start, end }) => {
        const timeSpan = { start: roundToTenths(start - run.start), end: roundToTenths(end - run.start) };
        return { account, accountName: accountNames.get(account)!, region, action, status, reason, ...timeSpan };
      });
      return { name, ...mergeTimeSpans(attempts), attempts };
    });
    const [firstAttempt] = waveAttempts;
    const runOrder = runOrders.get(firstAttempt.stackSet);
    return { phase: getPhase(firstAttempt.start), runOrder, stage: getStage(firstAttempt), ...mergeTimeSpans(stackSets), stackSets };
  });
}

export function roundToTenths(seconds: number): number {
  return Math.round(seconds * 10) / 10;
}
