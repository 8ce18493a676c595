import { InstanceChange, StackSetPreview } from '../../lambda/api';
import { formatCount } from '../output/format';
import { Line, TextStyle } from '../output/terminal';
import { formatOutstandingRemovals } from '../status/format-removals';
import { ComparedStackSet, ComparedWave, listStackSets } from './changes/compare-stack-sets';
import { hasChanges, mayDeleteResources } from './conditions';
import { formatChanges, formatResourceTotals } from './format-changes';
import { formatLocations } from './format-locations';
import { formatRollout } from './format-rollout';
import { StackPreview } from './stack-preview';

const INSTANCE_ACTION_LABELS: Record<InstanceChange['action'], { readonly label: string; readonly style: TextStyle }> = {
  create: { label: '+ create', style: 'success' },
  import: { label: '> import', style: 'success' },
  update: { label: '~ update', style: 'warning' },
  revisit: { label: '= revisit', style: 'dim' },
  unknown: { label: '? unknown for', style: 'warning' },
  detach: { label: '< detach', style: 'warning' },
  delete: { label: '- DELETE', style: 'error' },
};

const STACK_SET_ACTION_SUFFIXES: Record<StackSetPreview['action'], string> = {
  create: ': new stack set',
  adopt: ': ADOPT the existing stack set',
  keep: '',
  delete: ': DELETE the stack set',
  retain: ': no longer managed, and left in AWS',
};

const SUMMARY_LABELS = {
  create: 'to create',
  adopt: 'to adopt',
  import: 'to import',
  update: 'to update',
  revisit: 'to revisit (nothing new for their stacks)',
  unknown: 'unknown',
  detach: 'to detach (their stacks stay)',
  retain: 'to retain',
  delete: 'to DELETE',
};

/** With `listsAllAccounts`, no accounts are grouped by OU. */
export function formatPreview(preview: StackPreview, listsAllAccounts: boolean): Line[] {
  const { stack, waves } = preview;
  const hasSeveralConstructs = new Set(waves.map((wave) => wave.construct)).size > 1;
  const formatWave = ({ phase, runOrder, construct, stackSets }: ComparedWave): Line[] => [
    '',
    { text: `${phase === 'deploy' ? 'Wave' : 'After success, removal from wave'} ${runOrder}${hasSeveralConstructs ? ` (${construct})` : ''}`, style: 'heading' },
    ...stackSets.flatMap((stackSet) => formatStackSet(stackSet, listsAllAccounts)),
  ];
  return [
    formatHeading(preview),
    ...waves.flatMap(formatWave),
    ...preview.rollouts.flatMap((rollout) => (
      formatRollout(rollout, waves, { listsAllAccounts, suffix: hasSeveralConstructs ? ` (${rollout.construct})` : '' })
    )),
    ...formatOutstandingRemovals(stack, preview),
    '',
    ...formatResult(preview),
  ];
}

export function formatHeading({ stack, account, region, deployed }: StackPreview): Line {
  return { text: `Stack ${stack} in ${account} ${region}${deployed ? '' : ' (not deployed yet)'}`, style: 'heading' };
}

/** Returns the notes, the totals and the errors of `preview`. */
export function formatResult(preview: StackPreview): Line[] {
  const { errors, warnings, waves } = preview;
  return [
    ...warnings.map((warning): Line => ({ text: `Note: ${warning}`, style: 'warning' })),
    ...errors.length === 0 || waves.length > 0 ? [formatSummary(preview)] : [],
    ...errors.map((error): Line => ({ text: `REFUSED: ${error}`, style: 'error' })),
  ];
}

function formatStackSet(stackSet: ComparedStackSet, listsAllAccounts: boolean): Line[] {
  const { name, action, unknown, instances, losses = [], changes: definitionChanges } = stackSet;
  const changeLines = definitionChanges ? formatChanges(definitionChanges, listsAllAccounts) : [];
  const isUnchanged = action === 'keep' && instances.length === 0 && changeLines.length === 0;
  const groups = [...Map.groupBy(instances, (change) => `${change.action} ${change.reason}`).values()];
  return [
    isUnchanged
      ? { text: `  ${name}: no changes`, style: 'dim' }
      : { text: `  ${name}${STACK_SET_ACTION_SUFFIXES[action]}`, style: action === 'delete' ? 'error' : undefined },
    ...unknown.length > 0 ? [`    known only at deploy time: ${unknown.join(', ')}`] : [],
    ...losses.map((loss): Line => ({ text: `    ! ${loss}`, style: 'error' })),
    ...groups.flatMap((changes): Line[] => {
      const { label, style } = INSTANCE_ACTION_LABELS[changes[0].action];
      const locationStyle = changes[0].action === 'delete' ? style : undefined;
      return [
        { text: `    ${label} ${formatCount(changes.length, 'instance')}: ${changes[0].reason}`, style },
        ...formatLocations(changes, listsAllAccounts).map((text) => ({ text: `        ${text}`, style: locationStyle })),
      ];
    }),
    ...changeLines,
  ];
}

function formatSummary(preview: StackPreview): Line {
  const stackSets = listStackSets(preview);
  const text = [
    ...formatTotals('Instances', stackSets.flatMap(({ instances }) => instances)),
    ...formatTotals('Stack sets', stackSets),
    ...formatResourceTotals(stackSets.flatMap(({ changes }) => changes?.resources ?? [])),
  ].join(' ');
  if (text) return { text, style: stackSets.some(mayDeleteResources) ? 'error' : 'heading' };
  if (stackSets.some(hasChanges)) return 'No instance changes.';
  return preview.waves.length > 0 ? 'No changes.' : 'No changes: no wave differs from the deployed one, so none runs. `reconcile` repairs drift.';
}

/** Returns a sentence such as `Instances: 40 to update, 1 to DELETE.`, or none if `items` have no counted action. */
function formatTotals(subject: string, items: { readonly action: string }[]): string[] {
  const itemsByAction = Map.groupBy(items, ({ action }) => action);
  const totals = Object.entries(SUMMARY_LABELS)
    .filter(([action]) => itemsByAction.has(action))
    .map(([action, label]) => `${itemsByAction.get(action)!.length.toLocaleString('en-US')} ${label}`);
  return totals.length > 0 ? [`${subject}: ${totals.join(', ')}.`] : [];
}
