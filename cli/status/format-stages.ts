import { StackStatus, StageStatus } from '../../lambda/api';
import { getMaxLength } from '../output/format';
import { Line, TextStyle } from '../output/terminal';

const STAGE_STYLES: Record<StageStatus['state'], TextStyle> = {
  pending: 'dim', running: 'heading', waiting: 'warning', passed: 'success', failed: 'error',
};

export function formatStages({ stack, stages, inProgress }: StackStatus): Line[] {
  if (stages.length === 0) return [];
  const hasSeveralConstructs = new Set(stages.map((stage) => stage.construct)).size > 1;
  const labels = stages.map(({ name, construct }) => `Stage ${name}${hasSeveralConstructs ? ` (${construct})` : ''}`);
  const labelWidth = getMaxLength(labels);
  return ['', ...stages.flatMap((stage, index): Line[] => {
    const { name, state, wait, approval } = stage;
    const description = wait ? formatWait(wait) : state === 'pending' && !inProgress ? 'not started' : state;
    const approvalNote = approval ? `, approved by ${approval.approver} at ${approval.approvedAt}` : '';
    return [
      { text: `${labels[index].padEnd(labelWidth)}  ${description}${approvalNote}`, style: STAGE_STYLES[state] },
      ...wait?.gate === 'approval' ? [`  To continue: ordered-stacksets approve ${stack} --stage ${name}`] : [],
    ];
  })];
}

function formatWait({ gate, until }: NonNullable<StageStatus['wait']>): string {
  return {
    approval: `waiting for an approval, and fails without one at ${until}`,
    calendar: `waiting for a change calendar, and fails if it is still closed at ${until}`,
    bake: `baking until ${until}`,
  }[gate];
}
