import { AttemptReport, WaveReport } from './report';

const OUTCOME_BY_ACTION = { CREATE: 'created', UPDATE: 'updated', DELETE: 'deleted' };

export function formatWaveTitle({ phase, runOrder, stage }: WaveReport): string {
  if (stage !== undefined) return `Stage ${stage}, wave ${runOrder}`;
  const subject = runOrder === undefined ? 'native stack sets' : `wave ${runOrder}`;
  return { deploy: subject[0].toUpperCase() + subject.slice(1), rollback: `Rollback of ${subject}`, removal: `Removal from ${subject}` }[phase];
}

export function getOutcome({ status, action }: AttemptReport): string {
  return status === 'FAILED' ? 'failed' : OUTCOME_BY_ACTION[action];
}

/** Counts `attempts` by outcome, with failures last: `69 created, 1 failed`. */
export function formatOutcomeCounts(attempts: AttemptReport[]): string {
  return [...Map.groupBy(attempts, getOutcome)]
    .sort(([a], [b]) => Number(a === 'failed') - Number(b === 'failed'))
    .map(([outcome, group]) => `${group.length.toLocaleString('en-US')} ${outcome}`).join(', ');
}
