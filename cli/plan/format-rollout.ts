import { ASSUMED_INSTANCE_SECONDS, CanaryPreview, hasUnknown, RolloutPreview, StagePreview } from '../../lambda/api';
import { formatAccount, formatCount, formatDuration, truncateList } from '../output/format';
import { Line } from '../output/terminal';
import { ComparedWave } from './changes/compare-stack-sets';
import { formatLocations } from './format-locations';

const MAX_LISTED_CANARIES = 3;

/** Returns the stages, canaries, gates and estimated duration of `rollout`, or nothing if it neither changes an instance nor waits. */
export function formatRollout(rollout: RolloutPreview, waves: ComparedWave[], options: { listsAllAccounts: boolean; suffix: string }): Line[] {
  const { construct, stages, estimatedSeconds } = rollout;
  const waitsForApproval = stages.some(({ approvalTimeoutSeconds }) => approvalTimeoutSeconds !== undefined);
  const waitsForCalendar = stages.some(({ calendars }) => calendars.length > 0);
  if (estimatedSeconds === 0 && !waitsForApproval && !waitsForCalendar) return [];
  const ownWaves = waves.filter((wave) => wave.construct === construct);
  const excluded = ['CloudFormation\'s own time', 'removals', waitsForApproval && 'approvals', waitsForCalendar && 'closed calendars'];
  return [
    ...stages.flatMap((stage): Line[] => [
      '',
      { text: `${stage.name === undefined ? 'Rollout' : `Stage ${stage.name}`}${options.suffix}`, style: 'heading' },
      ...formatStage(stage, ownWaves, options.listsAllAccounts),
    ]),
    '',
    `Estimated duration: ${formatDuration(estimatedSeconds)}, if an instance takes ${ASSUMED_INSTANCE_SECONDS} seconds. `
      + `Not included: ${excluded.filter(Boolean).join(', ')}.`,
  ];
}

function formatStage(stage: StagePreview, waves: ComparedWave[], listsAllAccounts: boolean): Line[] {
  const { name, approvalTimeoutSeconds, calendars, canaries, bakeSeconds, alarms } = stage;
  const listChanges = (phase: ComparedWave['phase']): ComparedWave['stackSets'][number]['instances'] => (
    waves.filter((wave) => wave.phase === phase).flatMap(({ stackSets }) => stackSets).flatMap(({ instances }) => instances)
      .filter((change) => change.stage === name)
  );
  const [changes, removals] = [listChanges('deploy'), listChanges('removal')];
  const formatGate = (text: string): Line => ({ text: `  ${text}`, style: 'warning' });
  const formatNames = (names: string[]): string => names.map((value) => (hasUnknown(value) ? '(unknown)' : value)).join(', ');
  return [
    ...approvalTimeoutSeconds === undefined ? [] : [formatGate(`waits for an approval, for up to ${formatDuration(approvalTimeoutSeconds)}`)],
    ...calendars.length > 0 ? [formatGate(`waits while a calendar is closed: ${formatNames(calendars)}`)] : [],
    ...canaries.map(formatCanary),
    changes.length > 0 ? `  deploys ${formatCount(changes.length, 'instance')}` : { text: '  deploys no instance', style: 'dim' },
    ...name === undefined ? [] : formatLocations(changes, listsAllAccounts).map((text) => `      ${text}`),
    ...removals.length > 0 ? [`  removes ${formatCount(removals.length, 'instance')} after success`] : [],
    ...bakeSeconds > 0 ? [formatGate(`bakes for ${formatDuration(bakeSeconds)}`)] : [],
    ...alarms.length > 0 ? [`  alarms: ${formatNames(alarms)}`] : [],
  ];
}

function formatCanary({ stackSet, instances, bakeSeconds }: CanaryPreview): string {
  const locations = truncateList(instances.map((instance) => `${formatAccount(instance)} in ${instance.region}`), MAX_LISTED_CANARIES);
  return `  canary of ${stackSet}: ${locations}${bakeSeconds > 0 ? `, which bakes for ${formatDuration(bakeSeconds)}` : ''}`;
}
