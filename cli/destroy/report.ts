import { getInstanceLocation, InstanceLocation, Orphan, OrphanBlocker, OrphanDecision, OrganizationIndex } from '../../lambda/api';
import { formatAccount, formatCount } from '../output/format';
import { Line } from '../output/terminal';

const BLOCKER_REASONS: Record<OrphanBlocker, string> = {
  undeclared: 'the stack\'s template does not show its wave and removal policy',
  unknownSettings: 'the stack\'s template does not show the removal policy and protection that were in force',
  uncommittedAdoption: 'its stacks may have been adopted or imported by a deployment that did not succeed',
  protected: 'it has termination protection',
};

export type OrphanReport = OrphanDecision & {
  readonly stackSet: string;
  readonly runOrder?: number;
  readonly instances: InstanceLocation[];
};

export function describeOrphan({ record, declaration, decision }: Orphan, organization: OrganizationIndex): OrphanReport {
  const instances = [...record.inventory.keys()].sort().map((key) => getInstanceLocation(key, organization));
  return { stackSet: record.name, runOrder: declaration?.spec.runOrder, ...decision, instances };
}

/** Lists every account of a stack set that is deleted, because the listing is the only review before the deletion. */
export function formatOrphan(orphan: OrphanReport): Line[] {
  const { stackSet, runOrder, instances } = orphan;
  const subject = `${stackSet} (${runOrder === undefined ? '' : `wave ${runOrder}, `}${formatCount(instances.length, 'instance')})`;
  if (orphan.action === 'blocked') {
    const unprotectOption = orphan.blocker === 'protected' ? `, or --unprotect ${stackSet} to apply its removal policy` : '';
    return [{ text: `blocked  ${subject}: ${BLOCKER_REASONS[orphan.blocker]}. Give --retain ${stackSet} to keep it${unprotectOption}.`, style: 'error' }];
  }
  if (orphan.action === 'retain') return [`retain   ${subject}`];
  return [
    { text: `delete   ${subject}`, style: 'warning' },
    ...Array.from(Map.groupBy(instances, formatAccount), ([account, members]) => `           ${account}: ${members.map(({ region }) => region).join(', ')}`),
  ];
}
